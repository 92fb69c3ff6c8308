// Turns the cells of a tile into pixels.

const MARK = { value: 0, nan: 1, inf: 2, empty: 3, speckled: 4 };
const NON_FINITE_COLOUR = "#ff00ff";
const CHANGE_COLOUR = "#ff8c1a";

/** @type {Record<string, string[]>} The colourings that can be chosen in place of each. */
const ALTERNATIVES = { heat: ["heat", "grey"], grey: ["heat", "grey"], rgb: ["rgb", "bgr"], bgr: ["rgb", "bgr"] };

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}

/**
 * Returns how far along the range a value is. The halves keep the widest range from overflowing.
 * @param {number} value
 * @param {Pair} range
 */
function fractionOf(value, [low, high]) {
  return high > low ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0.5;
}

/**
 * Sets a colour whose hue is a direction. It fades to white as the length falls from 1 to 0.
 * @param {Uint8ClampedArray} pixels
 * @param {number} at
 * @param {number} angle
 * @param {number} length
 */
function setFlowColour(pixels, at, angle, length) {
  for (let i = 0; i < 3; i++) {
    const strength = clamp(0.5 + Math.cos(angle - (i * 2 * Math.PI) / 3), 0, 1);
    pixels[at + i] = 255 * (1 - Math.min(length, 1) * (1 - strength));
  }
}

/**
 * Returns a function that sets the pixel at `at` from the channels that start at `cell`.
 * @param {Look} look
 * @param {Uint8Array} palette
 * @returns {(pixels: Uint8ClampedArray, at: number, cells: ArrayLike<number>, cell: number) => void}
 */
function colourer({ colouring, range }, palette) {
  const [low, high] = range;
  const halfSpan = high / 2 - low / 2;
  const level = (/** @type {number} */ value) => (halfSpan > 0 ? ((value / 2 - low / 2) / halfSpan) * 255 : 127.5);
  if (colouring === "heat") {
    return (pixels, at, cells, cell) => {
      const entry = 3 * Math.round(clamp(level(cells[cell]), 0, 255));
      for (let i = 0; i < 3; i++) pixels[at + i] = palette[entry + i];
    };
  }
  if (colouring === "flow") {
    const longest = Math.max(Math.abs(low), Math.abs(high)) || 1;
    return (pixels, at, cells, cell) => {
      const [x, y] = [cells[cell], cells[cell + 1]];
      setFlowColour(pixels, at, Math.atan2(y, x), Math.hypot(x, y) / longest);
    };
  }
  if (colouring === "yuv") {
    // This is BT.601 with luma from 16 to 235, as OpenCV reads NV12.
    return (pixels, at, cells, cell) => {
      const [y, u, v] = [1.164 * Math.max(cells[cell] - 16, 0), cells[cell + 1] - 128, cells[cell + 2] - 128];
      pixels[at] = level(y + 1.596 * v);
      pixels[at + 1] = level(y - 0.391 * u - 0.813 * v);
      pixels[at + 2] = level(y + 2.018 * u);
    };
  }
  const [red, green, blue] = { rgb: [0, 1, 2], bgr: [2, 1, 0] }[colouring] ?? [0, 0, 0];
  return (pixels, at, cells, cell) => {
    pixels[at] = level(cells[cell + red]);
    pixels[at + 1] = level(cells[cell + green]);
    pixels[at + 2] = level(cells[cell + blue]);
  };
}

/** One panel of a tile, in colour. */
class Bitmap {
  /**
   * @param {Tile} tile
   * @param {number | undefined} channel A grid draws one channel of its overview in each panel.
   * @param {Look} look
   * @param {Uint8Array} palette
   */
  constructor(tile, channel, look, palette) {
    const count = tile.rows * tile.columns;
    const image = new ImageData(tile.columns, tile.rows);
    const pixels = image.data;
    const colour = colourer(look, palette);
    const { cells, marks, changed, channels } = tile;
    this.pixels = pixels;
    /** @type {number[]} The pixels that have a NaN or an infinity. */
    this.nonFinite = [];
    /** @type {number[]} */
    this.changed = [];
    /** @type {number[]} The pixels that are not empty, if the tile has marks. */
    this.filled = [];

    // A pixel has the first flag that any of its channels has.
    /** @type {(flags: Uint8Array, pixel: number) => number} */
    const flagOf = (flags, pixel) => {
      const each = flags.length / count;
      if (channel !== undefined) return flags[pixel * each + channel];
      let first = 0;
      for (let i = 0; i < each; i++) first ||= flags[pixel * each + i];
      return first;
    };
    for (let pixel = 0; pixel < count; pixel++) {
      const at = 4 * pixel;
      const mark = marks ? flagOf(marks, pixel) : MARK.value;
      const hasChanged = changed && flagOf(changed, pixel) > 0;
      if (hasChanged) this.changed.push(pixel);
      if (mark === MARK.empty) continue;
      if (marks) this.filled.push(pixel);
      if (mark === MARK.value || mark === MARK.speckled) {
        colour(pixels, at, cells, pixel * channels + (channel ?? 0));
        // A tint shows that some of the cell is not finite, and leaves the rest to be seen.
        if (mark === MARK.speckled) [255, 0, 255].forEach((part, i) => (pixels[at + i] = (pixels[at + i] + part) / 2));
      } else {
        pixels[at] = pixels[at + 2] = 255;
        this.nonFinite.push(pixel);
      }
      // Where some cells have changed, the rest fade into the background.
      pixels[at + 3] = changed && !hasChanged ? 80 : 255;
    }
    this.canvas = document.createElement("canvas");
    Object.assign(this.canvas, { width: tile.columns, height: tile.rows });
    this.canvas.getContext("2d")?.putImageData(image, 0, 0);
  }

  /**
   * Returns a colour for text that can be read on a pixel.
   * @param {number} pixel
   * @param {Theme} theme
   */
  inkOn(pixel, theme) {
    const [red, green, blue, alpha] = this.pixels.subarray(4 * pixel, 4 * pixel + 4);
    if (alpha < 255) return theme.muted;
    return 0.3 * red + 0.59 * green + 0.11 * blue > 135 ? "#000" : "#fff";
  }
}
