// A scene is one picture at one stop: its overview, and the tiles and values fetched for it so far.

const MOST_KEPT_TILES = 48;
const MOST_KEPT_BLOCKS = 256;

class Tile {
  /** @param {TileAnswer} answer */
  constructor(answer) {
    const Numbers = { uint8: Uint8Array, float32: Float32Array, float64: Float64Array }[answer.type];
    const numbers = (/** @type {string} */ base64) => new Numbers(bytesOf(base64).buffer);
    this.rows = answer.rows;
    this.columns = answer.columns;
    this.cells = numbers(answer.cells);
    this.channels = this.cells.length / (answer.rows * answer.columns);
    this.highs = answer.highs ? numbers(answer.highs) : this.cells;
    this.marks = answer.marks ? bytesOf(answer.marks) : undefined;
    this.changed = answer.changed ? bytesOf(answer.changed) : undefined;
    /** @type {Map<number | undefined, {look: Look, bitmap: Bitmap}>} */
    this.bitmaps = new Map();
  }

  /**
   * @param {number | undefined} channel
   * @param {Look} look
   * @param {Uint8Array} palette
   */
  bitmap(channel, look, palette) {
    let made = this.bitmaps.get(channel);
    if (made?.look !== look) made = { look, bitmap: new Bitmap(this, channel, look, palette) };
    this.bitmaps.set(channel, made);
    return made.bitmap;
  }
}

class Block {
  /** @param {ValuesAnswer} answer */
  constructor(answer) {
    this.shape = answer.shape;
    this.exact = answer.exact.split(",");
    this.brief = answer.brief?.split(",") ?? this.exact;
    this.terse = answer.terse?.split(",") ?? this.brief;
  }
}

/**
 * Returns the flags that name a picture.
 * @param {string | undefined} form
 * @param {number[]} at
 */
function placeFlags(form, at) {
  return [form && `--form ${form}`, at.length > 0 && `--at ${at.join(",")}`].filter(Boolean).join(" ");
}

class Scene {
  /**
   * @param {OverviewAnswer} about
   * @param {(flags: string) => Promise<any>} ask
   * @param {() => void} onArrival
   */
  constructor(about, ask, onArrival) {
    this.about = about;
    this.ask = ask;
    this.onArrival = onArrival;
    this.form = about.forms.find(({ name }) => name === about.form) ?? about.forms[0];
    this.palette = bytesOf(about.palette);
    this.overview = new Tile(about.overview);
    this.topLevel = about.steps.length - 1;
    /** Once the program has moved on, nothing more may be added to this picture. */
    this.isStale = false;
    this.isAsking = false;
    this.problem = "";
    /** @type {Map<string, Tile | undefined>} */
    this.tiles = new Map();
    /** @type {Map<string, Block | undefined>} */
    this.blocks = new Map();
  }

  /**
   * Returns what has been fetched, or else starts to fetch it. One question is out at a time, and each
   * answer brings a new paint, so only what is still in sight is ever asked for.
   * @template T
   * @param {Map<string, T | undefined>} kept
   * @param {number} most
   * @param {string} flags
   * @param {new (answer: any) => T} Kind
   */
  fetched(kept, most, flags, Kind) {
    if (kept.has(flags)) {
      const found = kept.get(flags);
      kept.delete(flags); // The map keeps its keys in the order of use.
      kept.set(flags, found);
      return found;
    }
    if (this.isAsking || this.isStale) return undefined;
    this.isAsking = true;
    this.ask(`${placeFlags(this.about.form, this.about.at)} ${flags}`)
      .then(
        (answer) => new Kind(answer),
        (error) => void (this.problem = error.message),
      )
      .then((made) => {
        this.isAsking = false;
        if (this.isStale) return;
        const [oldest] = kept.keys();
        if (kept.size >= most) kept.delete(oldest);
        kept.set(flags, made);
        this.onArrival();
      });
    return undefined;
  }

  /**
   * Returns the coarsest level whose cells are no larger than about one pixel of the screen.
   * @param {Camera} camera
   */
  levelFor(camera) {
    const scales = [camera.scaleY, camera.scaleX];
    const isFine = (/** @type {Pair} */ steps) =>
      steps.every((step, axis) => step === 1 || step * scales[axis] * devicePixelRatio <= 1.5);
    return Math.max(this.about.steps.map(isFine).lastIndexOf(true), 0);
  }

  /**
   * Lists the tiles of a level that meet a window of the picture, with the first element of each.
   * @param {number} level
   * @param {number} panel
   * @param {Pair} rows The first row, and the one after the last.
   * @param {Pair} columns
   */
  tilesIn(level, panel, rows, columns) {
    if (level === this.topLevel) return [{ tile: this.overview, top: 0, left: 0 }];
    const [height, width] = this.about.tile_size.map((cells, axis) => cells * this.about.steps[level][axis]);
    const found = [];
    for (let row = Math.floor(rows[0] / height); row * height < rows[1]; row++) {
      for (let column = Math.floor(columns[0] / width); column * width < columns[1]; column++) {
        const flags = `--cells ${level},${panel},${row},${column}`;
        const tile = this.fetched(this.tiles, MOST_KEPT_TILES + this.about.panels, flags, Tile);
        found.push({ tile, top: row * height, left: column * width });
      }
    }
    return found;
  }

  /**
   * Returns the texts of each channel of a cell, if they have arrived.
   * @param {Cell} cell
   */
  textsOf({ panel, row, column }) {
    const [height, width] = this.about.block_size;
    const flags = `--values 0,${panel},${Math.floor(row / height)},${Math.floor(column / width)}`;
    const block = this.fetched(this.blocks, MOST_KEPT_BLOCKS, flags, Block);
    if (!block) return undefined;
    const [, columns, channels] = block.shape;
    const first = ((row % height) * columns + (column % width)) * channels;
    const own = (/** @type {string[]} */ all) => all.slice(first, first + channels);
    return { exact: own(block.exact), brief: own(block.brief), terse: own(block.terse) };
  }

  /**
   * Describes a cell as `[2, 3] = 0.5`, or a whole pixel or point as `[2, 3, :] = 1, 2, 3`.
   * @param {Cell} cell
   */
  describe(cell) {
    const { about, form } = this;
    const isPoint = form.name === "points";
    const columns = isPoint ? [0, 1, 2].slice(0, about.size[1]) : [cell.column];
    const values = columns.flatMap((column) => this.textsOf({ ...cell, column })?.exact ?? "…");
    const drawn = [cell.row, isPoint ? ":" : cell.column, form.name.startsWith("grid") ? cell.panel : ":"];
    const index = about.at.map((at, axis) => drawn[form.axes.indexOf(axis)] ?? at);
    return `[${index.join(", ")}] = ${values.join(", ")}`;
  }

  /** @param {Cell} cell */
  has({ panel, row, column }) {
    const { size, panels } = this.about;
    return panel >= 0 && panel < panels && row >= 0 && row < size[0] && column >= 0 && column < size[1];
  }

  /**
   * @param {number[]} index An index for each of the tensor's axes.
   * @returns {Cell}
   */
  cellOf(index) {
    const [row, column, channel] = this.form.axes.map((axis) => index[axis] ?? 0);
    return { row, column, panel: this.about.panels > 1 ? channel : 0 };
  }
}
