// Paints the rows of an [n, 2] or [n, 3] tensor as a scatter plot. All axes have one scale.

// The points are put in a square of the camera's world with this side.
const PLOT_SIDE = 1000;

/** @implements {Painter} */
class PointPainter {
  /**
   * @param {Scene} scene
   * @param {Camera} camera
   */
  constructor(scene, camera) {
    this.scene = scene;
    this.camera = camera;
    const { cells, rows, columns } = scene.overview;
    this.rank = columns;
    this.step = scene.about.steps[0][0];
    this.points = Array.from({ length: rows }, (_, row) => [...cells.subarray(row * columns, (row + 1) * columns)]);
    const finite = this.points.filter((point) => point.every(Number.isFinite));
    this.hidden = rows - finite.length;
    const axes = [0, 1, 2].slice(0, columns);
    this.lows = axes.map((axis) => finite.reduce((low, point) => Math.min(low, point[axis]), finite[0]?.[axis] ?? 0));
    this.highs = axes.map((axis) => finite.reduce((high, point) => Math.max(high, point[axis]), this.lows[axis]));
    this.middle = axes.map((axis) => this.lows[axis] / 2 + this.highs[axis] / 2);
    const spans = axes.map((axis) => this.highs[axis] - this.lows[axis]);
    // A box that is turned can be as wide as its diagonal.
    this.unitsPerValue = PLOT_SIDE / (1.1 * (columns === 3 ? Math.hypot(...spans) : Math.max(...spans)) || 1);
  }

  /** @type {Painter["frame"]} */
  frame(width, height) {
    const margins = /** @type {Pair} */ (this.rank === 2 ? [rulerWidth("-0.00125"), RULER_HEIGHT] : [0, 0]);
    this.camera.frame({ size: [PLOT_SIDE, PLOT_SIDE], margins }, width, height);
  }

  /**
   * The last axis points up.
   * @param {number[]} point
   * @returns {Pair}
   */
  project(point) {
    const [x, y, z] = point.map((value, axis) => (value - this.middle[axis]) * this.unitsPerValue);
    if (this.rank === 2) return [PLOT_SIDE / 2 + x, PLOT_SIDE / 2 - y];
    const { yaw, pitch } = this.camera;
    const away = y * Math.cos(yaw) - x * Math.sin(yaw);
    const up = z * Math.cos(pitch) + away * Math.sin(pitch);
    return [PLOT_SIDE / 2 + x * Math.cos(yaw) + y * Math.sin(yaw), PLOT_SIDE / 2 - up];
  }

  /**
   * @param {number[]} point
   * @returns {Pair}
   */
  pixelOf(point) {
    const [x, y] = this.project(point);
    return [this.camera.screenX(x), this.camera.screenY(y)];
  }

  /** @type {Painter["placeOf"]} */
  placeOf({ row }) {
    const point = this.points[Math.floor(row / this.step)];
    return this.project(point.every(Number.isFinite) ? point : this.middle);
  }

  /** @type {Painter["cellAt"]} */
  cellAt(x, y) {
    let [nearest, least] = [-1, 16];
    this.points.forEach((point, i) => {
      const [pointX, pointY] = this.pixelOf(point);
      const distance = Math.abs(pointX - x) + Math.abs(pointY - y);
      if (distance < least) [nearest, least] = [i, distance];
    });
    return nearest < 0 ? undefined : { panel: 0, row: nearest * this.step, column: 0 };
  }

  /** @type {Painter["paint"]} */
  paint(context, { theme }, cursor) {
    if (this.rank === 2) this.paintGrid(context, theme);
    else this.paintEdges(context, theme);
    insideRulers(context, this.camera, () => {
      const side = this.points.length > 5000 ? 2 : 4;
      context.fillStyle = theme.accent;
      for (const point of this.points) {
        const [x, y] = this.pixelOf(point);
        context.fillRect(x - side / 2, y - side / 2, side, side);
      }
      const chosen = cursor && this.points[cursor.row / this.step];
      if (!chosen) return;
      const [x, y] = this.pixelOf(chosen);
      Object.assign(context, { strokeStyle: theme.text, lineWidth: 1.5 });
      context.strokeRect(x - 5, y - 5, 10, 10);
    });
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Theme} theme
   */
  paintGrid(context, theme) {
    const { camera, middle, unitsPerValue } = this;
    const { left, top, width, height } = camera;
    const apart = 70 / camera.scaleX / unitsPerValue;
    const xAt = (/** @type {number} */ x) => middle[0] + (camera.worldX(x) - PLOT_SIDE / 2) / unitsPerValue;
    const yAt = (/** @type {number} */ y) => middle[1] - (camera.worldY(y) - PLOT_SIDE / 2) / unitsPerValue;
    for (const value of ticksIn(xAt(left), xAt(left + width - 12), apart)) {
      const [x] = this.pixelOf([value, 0]);
      context.fillStyle = theme.edge;
      context.fillRect(Math.round(x), top, 1, height);
      useRulerFont(context, theme, "center");
      context.fillText(scaleText(value, apart), x, top / 2, 66);
    }
    for (const value of ticksIn(yAt(top + height - 4), yAt(top), apart)) {
      const [, y] = this.pixelOf([0, value]);
      context.fillStyle = theme.edge;
      context.fillRect(left, Math.round(y), width, 1);
      useRulerFont(context, theme, "right");
      context.fillText(scaleText(value, apart), left - 5, y, left - 5);
    }
  }

  /**
   * Draws the three edges of the points' box that meet at its lowest corner.
   * @param {CanvasRenderingContext2D} context
   * @param {Theme} theme
   */
  paintEdges(context, theme) {
    Object.assign(context, { strokeStyle: theme.muted, lineWidth: 1 });
    useRulerFont(context, theme, "center");
    this.highs.forEach((high, axis) => {
      const [x, y] = this.pixelOf(this.lows.map((low, other) => (other === axis ? high : low)));
      context.beginPath();
      context.moveTo(...this.pixelOf(this.lows));
      context.lineTo(x, y);
      context.stroke();
      const ends = [this.lows[axis], high].map((value) => scaleText(value, high - this.lows[axis]));
      context.fillText(`${"xyz"[axis]}: ${ends.join(" to ")}`, x, y + (axis === 2 ? -10 : 10));
    });
  }

  remarks() {
    return [
      ...(this.step > 1 ? [`one point in ${this.step} is drawn`] : []),
      ...(this.hidden > 0 ? ["points with a nan or inf are not drawn"] : []),
      ...(this.rank === 3 ? ["drag turns it, and Shift-drag moves it"] : []),
    ];
  }
}
