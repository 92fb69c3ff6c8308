// Paints a vector as a line. From afar, each pixel spans the lowest to the highest of its elements.

const LINE_PADDING = 18;

/** @implements {Painter} */
class LinePainter {
  /**
   * @param {Scene} scene
   * @param {Camera} camera
   */
  constructor(scene, camera) {
    this.scene = scene;
    this.camera = camera;
    this.count = scene.about.size[1];
  }

  /** @type {Painter["frame"]} */
  frame(width, height) {
    const margins = /** @type {Pair} */ ([rulerWidth("-0.00125"), RULER_HEIGHT]);
    this.camera.frame({ size: [this.count, 1], margins, isLine: true }, width, height);
  }

  /** @type {Painter["placeOf"]} */
  placeOf({ column }) {
    return [column + 0.5, 0.5];
  }

  /** @type {Painter["cellAt"]} */
  cellAt(x) {
    const cell = { panel: 0, row: 0, column: Math.floor(this.camera.worldX(x)) };
    return this.scene.has(cell) ? cell : undefined;
  }

  /**
   * A value beyond the range leaves the canvas, so that it is never drawn as another.
   * @param {number} value
   * @param {Pair} range
   */
  heightOf(value, range) {
    const { top, height } = this.camera;
    return top + LINE_PADDING + (height - 2 * LINE_PADDING) * (1 - clamp(fractionOf(value, range), -1e3, 1e3));
  }

  /** Lists the cells in sight, from the overview until all the finer tiles have arrived. */
  cellsInSight() {
    const { scene, camera } = this;
    const [columns] = camera.inSight([0, 0], [this.count, 1]);
    const [first, end] = [Math.max(columns[0] - 1, 0), Math.min(columns[1] + 1, this.count)];
    let level = scene.levelFor(camera);
    if (scene.tilesIn(level, 0, [0, 1], [first, end]).some(({ tile }) => !tile)) level = scene.topLevel;
    const step = scene.about.steps[level][1];
    const cells = [];
    for (const { tile, left } of scene.tilesIn(level, 0, [0, 1], [first, end])) {
      for (let i = Math.max(Math.floor((first - left) / step), 0); tile && i < tile.columns; i++) {
        const column = left + i * step;
        if (column >= end) break;
        const x = camera.screenX(column + step / 2);
        const [low, high] = [tile.cells[i], tile.highs[i]];
        cells.push({ column, x, low, high, mark: tile.marks?.[i], changed: tile.changed?.[i] });
      }
    }
    return { cells, step };
  }

  /** @type {Painter["paint"]} */
  paint(context, { range, theme }, cursor) {
    const { camera } = this;
    const apart = ((range[1] - range[0]) * 50) / camera.height;
    for (const value of apart > 0 ? ticksIn(...range, apart) : [range[0]]) {
      const y = Math.round(this.heightOf(value, range));
      context.fillStyle = theme.edge;
      context.fillRect(camera.left, y, camera.width, 1);
      useRulerFont(context, theme, "right");
      context.fillText(scaleText(value, apart), camera.left - 5, y, camera.left - 5);
    }
    drawIndexRulers(context, theme, camera);

    const { cells, step } = this.cellsInSight();
    insideRulers(context, camera, () => {
      context.fillStyle = theme.muted;
      if (cursor) context.fillRect(camera.screenX(cursor.column + 0.5), camera.top, 1, camera.height);
      context.beginPath();
      cells.forEach(({ x, low, high }, i) => {
        if (Number.isNaN(low)) return;
        const isJoined = i > 0 && !Number.isNaN(cells[i - 1].low);
        context[isJoined ? "lineTo" : "moveTo"](x, this.heightOf(low, range));
        context.lineTo(x, this.heightOf(high, range));
      });
      Object.assign(context, { strokeStyle: theme.accent, lineWidth: 1.5, lineJoin: "round", lineCap: "round" });
      context.stroke();

      for (const { column, x, low, mark, changed } of cells) {
        const y = Number.isNaN(low) ? camera.top + camera.height - 10 : this.heightOf(low, range);
        context.fillStyle = NON_FINITE_COLOUR;
        if (mark) context.fillRect(x - 1.5, camera.top + camera.height - 10, 3, 10);
        context.fillStyle = changed ? CHANGE_COLOUR : theme.accent;
        if (!mark && (changed || (step === 1 && camera.scaleX > 8))) context.fillRect(x - 2.5, y - 2.5, 5, 5);
        if (step === 1) this.paintValue(context, theme, column, [x, y - 10]);
      }
    });
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Theme} theme
   * @param {number} column
   * @param {Pair} place
   */
  paintValue(context, theme, column, [x, y]) {
    const { scaleX, top, height } = this.camera;
    const texts = scaleX > 24 ? this.scene.textsOf({ panel: 0, row: 0, column }) : undefined;
    const text = texts && [texts.exact[0], texts.brief[0]].find((one) => rulerWidth(one) <= scaleX);
    if (!text) return;
    useRulerFont(context, theme, "center");
    context.fillStyle = theme.text;
    context.fillText(text, x, clamp(y, top + 6, top + height - 6));
  }

  remarks() {
    return [];
  }
}
