// The camera maps a picture's world, in which an element is one unit, to pixels of the canvas.

/**
 * @typedef {object} World
 * @property {Pair} size Its width and height.
 * @property {Pair} margins The room for rulers, at the left and the top.
 * @property {number} [widest] How many times wider than tall an element may be drawn.
 * @property {number} [largest] The most pixels that an element's height may take.
 * @property {boolean} [isLine] The height stays as it is at any zoom.
 */

// A thin picture is stretched to this many pixels, so that it can be seen.
const THINNEST = 120;

class Camera {
  constructor() {
    /** A fitted camera shows all of the picture, whatever its size becomes. */
    this.isFitted = true;
    this.zoom = 1;
    this.x = 0;
    this.y = 0;
    this.yaw = 0.6;
    this.pitch = 0.45;
    this.left = this.top = 0;
    this.width = this.height = 1;
    this.scaleX = this.scaleY = 1;
    this.aspect = this.fittingZoom = 1;
    /** @type {World} */
    this.world = { size: [1, 1], margins: [0, 0] };
  }

  /**
   * @param {World} world
   * @param {number} width That of the canvas.
   * @param {number} height
   */
  frame(world, width, height) {
    this.world = world;
    [this.left, this.top] = world.margins;
    this.width = Math.max(width - this.left, 1);
    this.height = Math.max(height - this.top, 1);
    const [across, down] = [this.width / world.size[0], this.height / world.size[1]];
    this.aspect = clamp(across / Math.min(down, 48), 1, world.widest ?? 1);
    this.fittingZoom = world.isLine ? across : Math.min(across / this.aspect, down, world.largest ?? 96);
    this.settle();
  }

  /** Keeps the zoom within its limits, and the picture in sight. */
  settle() {
    const { size, isLine, largest } = this.world;
    if (this.isFitted) this.zoom = this.fittingZoom;
    this.zoom = clamp(this.zoom, this.fittingZoom, Math.max(largest ?? 200, this.fittingZoom));
    this.scaleX = Math.max(this.zoom * this.aspect, Math.min(Math.min(THINNEST, this.width) / size[0], 72));
    this.scaleY = Math.max(this.zoom, Math.min(Math.min(THINNEST, this.height) / size[1], 24));
    if (isLine) [this.scaleX, this.scaleY] = [this.zoom, this.height];
    /** @type {(middle: number, whole: number, seen: number) => number} */
    const kept = (middle, whole, seen) => (seen >= whole ? whole / 2 : clamp(middle, seen / 2, whole - seen / 2));
    this.x = kept(this.x, size[0], this.width / this.scaleX);
    this.y = kept(this.y, size[1], this.height / this.scaleY);
  }

  /** @param {number} x */
  screenX(x) {
    return this.left + this.width / 2 + (x - this.x) * this.scaleX;
  }

  /** @param {number} y */
  screenY(y) {
    return this.top + this.height / 2 + (y - this.y) * this.scaleY;
  }

  /** @param {number} x */
  worldX(x) {
    return this.x + (x - this.left - this.width / 2) / this.scaleX;
  }

  /** @param {number} y */
  worldY(y) {
    return this.y + (y - this.top - this.height / 2) / this.scaleY;
  }

  /**
   * Returns the columns and the rows in sight of a box of the world, counted from its corner.
   * @param {Pair} corner
   * @param {Pair} size
   * @returns {[Pair, Pair]} Each is the first and the one after the last.
   */
  inSight([x, y], [width, height]) {
    /** @type {(first: number, last: number, count: number) => Pair} */
    const span = (first, last, count) => [clamp(Math.floor(first), 0, count), clamp(Math.ceil(last), 0, count)];
    return [
      span(this.worldX(this.left) - x, this.worldX(this.left + this.width) - x, width),
      span(this.worldY(this.top) - y, this.worldY(this.top + this.height) - y, height),
    ];
  }

  /**
   * @param {number} factor
   * @param {Pair} pivot The pixel that stays where it is.
   */
  zoomBy(factor, [x, y]) {
    const before = [this.worldX(x), this.worldY(y)];
    this.zoom *= factor;
    this.isFitted = this.zoom <= this.fittingZoom;
    this.settle();
    this.x += before[0] - this.worldX(x);
    this.y += before[1] - this.worldY(y);
    this.settle();
  }

  /** @param {Pair} pixels */
  pan([right, down]) {
    this.x -= right / this.scaleX;
    this.y -= down / this.scaleY;
    this.settle();
  }

  /** @param {Pair} pixels */
  turn([right, down]) {
    this.yaw -= right / 120;
    this.pitch = clamp(this.pitch + down / 120, -Math.PI / 2, Math.PI / 2);
  }

  /**
   * Moves as little as brings a place into sight.
   * @param {Pair} place
   */
  reveal([x, y]) {
    const [across, down] = [(this.width / this.scaleX - 1) / 2, (this.height / this.scaleY - 1) / 2];
    this.x = clamp(this.x, x - across, x + across);
    this.y = clamp(this.y, y - down, y + down);
    this.settle();
  }

  /**
   * Goes to a place, near enough to read its value.
   * @param {Pair} place
   */
  closeIn([x, y]) {
    Object.assign(this, { x, y, zoom: Math.max(this.zoom, 64 / this.aspect) });
    this.isFitted = this.zoom <= this.fittingZoom;
    this.settle();
  }

  /** @param {Camera} other */
  follow({ isFitted, zoom, x, y, yaw, pitch }) {
    Object.assign(this, { isFitted, zoom, x, y, yaw, pitch });
  }
}
