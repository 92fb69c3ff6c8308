#[derive(Clone, Copy, Debug)]
struct Point {
    x: f32,
    y: f32,
}

// The compiler reorders these members.
#[derive(Debug)]
struct Sample {
    gain: f32,
    time: f64,
    bias: f32,
}

#[derive(Debug)]
enum Shape {
    Line(u32, u32),
    Box(u32, u32),
}

fn main() {
    let values = vec![1.5f32, 2.5, 3.5];
    let borrowed = &values;
    let tail = &values[1..];
    let boxed: Box<[i64]> = vec![-1, 2].into_boxed_slice();
    let grid = vec![vec![1u8, 2], vec![3, 4]];
    let fixed = [[1i32, 2], [3, 4]];
    let empty: Vec<f64> = Vec::new();
    let points = vec![Point { x: 1.0, y: 2.0 }, Point { x: 3.0, y: 4.0 }];
    let samples = vec![Sample { gain: 1.0, time: 2.0, bias: 3.0 }];
    let optional = vec![Some(1.0f32), None];
    let shapes = vec![Shape::Line(1, 2), Shape::Box(3, 4)];
    let mut counts = vec![7u16, 8, 9];
    let front = &mut counts[..2];
    println!("values float32[3] {:?}", values);
    println!("borrowed[1:] float32[2] {:?}", &borrowed[1..]);
    println!("tail float32[2] {:?}", tail);
    println!("boxed int64[2] {:?}", boxed);
    println!("grid uint8[2,2] {:?}", grid);
    println!("fixed int32[2,2] {:?}", fixed);
    println!("front uint16[2] {:?}", front);
    println!("points float32[2,2] {:?}", points.iter().map(|p| [p.x, p.y]).collect::<Vec<_>>());
    println!("samples.bias float32[1] {:?}", [samples[0].bias]);
    let lengths = [empty.len(), optional.len(), shapes.len(), front.len()]; // break: main
    std::process::exit(lengths[0] as i32);
}
