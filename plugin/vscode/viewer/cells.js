// Paints a matrix, an image or a grid of channels. From near enough it is a table of values.

// A few NaNs or changes are drawn larger than they are, or they could not be seen.
const MOST_ENLARGED = 600;
// From afar the nonzeros of a sparse matrix are dots, unless there are enough to see as they are.
const MOST_DOTS = 50000;
const SMALLEST_FONT_SIZE = 8;
const NARROWEST_WITH_TEXT = 18;

/** @implements {Painter} */
class CellPainter {
  /**
   * @param {Scene} scene
   * @param {Camera} camera
   */
  constructor(scene, camera) {
    this.scene = scene;
    this.camera = camera;
    const { size, panels } = scene.about;
    this.rows = size[0];
    this.columns = size[1];
    // The panels of a grid make about a square, whatever the canvas is, so that none ever moves.
    this.across = clamp(Math.round(Math.sqrt((1.3 * panels * this.rows) / this.columns)), 1, panels);
    this.gap = panels > 1 ? Math.ceil(Math.max(...size) / 12) : 0;
    this.level = scene.topLevel;
  }

  /** @type {Painter["frame"]} */
  frame(width, height) {
    const { panels, colouring } = this.scene.about;
    const down = Math.ceil(panels / this.across);
    const isTable = panels === 1 && colouring === "heat" && this.columns <= 24;
    /** @type {World} */
    const world = {
      size: [this.across * (this.columns + this.gap) - this.gap, down * (this.rows + this.gap) - this.gap],
      margins: panels > 1 ? [0, 0] : [rulerWidth(this.rows - 1), RULER_HEIGHT],
      ...(isTable && { widest: 3, largest: 64 }),
    };
    this.camera.frame(world, width, height);
  }

  /**
   * @param {number} panel
   * @returns {Pair}
   */
  cornerOf(panel) {
    const [right, down] = [panel % this.across, Math.floor(panel / this.across)];
    return [right * (this.columns + this.gap), down * (this.rows + this.gap)];
  }

  /** @type {Painter["placeOf"]} */
  placeOf({ panel, row, column }) {
    const [x, y] = this.cornerOf(panel);
    return [x + column + 0.5, y + row + 0.5];
  }

  /** @type {Painter["cellAt"]} */
  cellAt(screenX, screenY) {
    const [x, y] = [this.camera.worldX(screenX), this.camera.worldY(screenY)];
    const [right, down] = [Math.floor(x / (this.columns + this.gap)), Math.floor(y / (this.rows + this.gap))];
    if (right < 0 || right >= this.across) return undefined;
    const panel = down * this.across + right;
    const [left, top] = this.cornerOf(panel);
    const cell = { panel, row: Math.floor(y - top), column: Math.floor(x - left) };
    return this.scene.has(cell) ? cell : undefined;
  }

  /**
   * Returns the pixels that a box of a panel covers, as x, y, width and height.
   * @param {number} panel
   * @param {Pair} columns
   * @param {Pair} rows
   * @returns {[number, number, number, number]}
   */
  boxOf(panel, columns, rows) {
    const [x, y] = this.cornerOf(panel);
    const snapped = (/** @type {number} */ pixel) => Math.round(pixel * devicePixelRatio) / devicePixelRatio;
    const [left, right] = columns.map((column) => snapped(this.camera.screenX(x + Math.min(column, this.columns))));
    const [top, bottom] = rows.map((row) => snapped(this.camera.screenY(y + Math.min(row, this.rows))));
    return [left, top, right - left, bottom - top];
  }

  /** @type {Painter["paint"]} */
  paint(context, look, cursor) {
    const { scene, camera } = this;
    this.level = scene.levelFor(camera);
    insideRulers(context, camera, () => {
      for (let panel = 0; panel < scene.about.panels; panel++) this.paintPanel(context, look, panel);
      if (cursor) this.paintCursor(context, cursor);
    });
    if (scene.about.panels === 1) drawIndexRulers(context, look.theme, camera);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Look} look
   * @param {number} panel
   */
  paintPanel(context, look, panel) {
    const { scene, camera } = this;
    const [columns, rows] = camera.inSight(this.cornerOf(panel), [this.columns, this.rows]);
    if (columns[0] === columns[1] || rows[0] === rows[1]) return;
    const wanted = scene.tilesIn(this.level, panel, rows, columns);
    const parts = wanted.flatMap(({ tile, top, left }) => (tile ? [{ tile, top, left, level: this.level }] : []));
    // The overview stands in for the tiles that have not arrived.
    if (parts.length < wanted.length) parts.unshift({ tile: scene.overview, top: 0, left: 0, level: scene.topLevel });
    for (const { tile, top, left, level } of parts) {
      const channel = tile === scene.overview && scene.about.panels > 1 ? panel : undefined;
      const part = { bitmap: tile.bitmap(channel, look, scene.palette), panel, top, left, level };
      /** @type {(span: Pair, first: number, count: number, step: number) => Pair} */
      const cellsOf = ([start, end], first, count, step) => [
        clamp(Math.floor((start - first) / step), 0, count),
        clamp(Math.ceil((end - first) / step), 0, count),
      ];
      const [rowStep, columnStep] = scene.about.steps[level];
      const across = cellsOf(columns, left, tile.columns, columnStep);
      const down = cellsOf(rows, top, tile.rows, rowStep);
      this.paintBitmap(context, look.theme, part, across, down);
      if (level === 0) this.paintValues(context, look.theme, part, across, down);
    }

    const [x, y, width, height] = this.boxOf(panel, columns, rows);
    Object.assign(context, { strokeStyle: look.theme.edge, lineWidth: 1 });
    context.strokeRect(x - 0.5, y - 0.5, width + 1, height + 1);
    if (scene.about.panels === 1 || width < 36 || camera.scaleX >= NARROWEST_WITH_TEXT) return;
    const [labelX, labelY] = [Math.max(x, 0), Math.max(y, 0)];
    context.fillStyle = look.theme.back;
    context.fillRect(labelX, labelY, rulerWidth(panel) - 2, 13);
    useRulerFont(context, look.theme, "left");
    context.fillText(String(panel), labelX + 2, labelY + 7);
  }

  /**
   * @typedef {{bitmap: Bitmap, panel: number, top: number, left: number, level: number}} Part
   * @param {CanvasRenderingContext2D} context
   * @param {Theme} theme
   * @param {Part} part
   * @param {Pair} across The cells in sight.
   * @param {Pair} down
   */
  paintBitmap(context, theme, { bitmap, panel, top, left, level }, across, down) {
    const [rowStep, columnStep] = this.scene.about.steps[level];
    /** @type {(columns: Pair, rows: Pair) => [number, number, number, number]} */
    const boxOfCells = (columns, rows) =>
      this.boxOf(
        panel,
        [left + columns[0] * columnStep, left + columns[1] * columnStep],
        [top + rows[0] * rowStep, top + rows[1] * rowStep],
      );
    const cellSize = Math.min(columnStep * this.camera.scaleX, rowStep * this.camera.scaleY);
    const box = boxOfCells(across, down);
    context.clearRect(...box);
    context.imageSmoothingEnabled = cellSize * devicePixelRatio < 1;
    context.imageSmoothingQuality = "high";
    context.drawImage(bitmap.canvas, across[0], down[0], across[1] - across[0], down[1] - down[0], ...box);

    /** @type {(pixels: number[], side: number, draw: (...box: [number, number, number, number]) => void) => void} */
    const enlarge = (pixels, side, draw) => {
      const width = bitmap.canvas.width;
      for (const pixel of pixels) {
        const [column, row] = [pixel % width, Math.floor(pixel / width)];
        const [x, y, wide, tall] = boxOfCells([column, column + 1], [row, row + 1]);
        const [growX, growY] = [Math.max(side - wide, 0), Math.max(side - tall, 0)];
        draw(x - Math.floor(growX / 2), y - Math.floor(growY / 2), wide + growX, tall + growY);
      }
    };
    const { filled, nonFinite, changed } = bitmap;
    const fill = context.fillRect.bind(context);
    context.fillStyle = theme.text;
    if (this.scene.about.is_pattern && cellSize < 3 && filled.length <= MOST_DOTS) enlarge(filled, 2, fill);
    Object.assign(context, { fillStyle: NON_FINITE_COLOUR, strokeStyle: CHANGE_COLOUR, lineWidth: 2 });
    const side = nonFinite.length <= MOST_ENLARGED ? 5 : nonFinite.length <= 5 * MOST_ENLARGED ? 2 : 1;
    if (cellSize < side && nonFinite.length <= MOST_DOTS) enlarge(nonFinite, side, fill);
    if (changed.length > MOST_ENLARGED) return;
    enlarge(changed, 6, (x, y, wide, tall) => context.strokeRect(x + 1, y + 1, wide - 2, tall - 2));
  }

  /**
   * Writes exact values where all of them fit, and otherwise fewer digits.
   * @param {CanvasRenderingContext2D} context
   * @param {Theme} theme
   * @param {Part} part
   * @param {Pair} across
   * @param {Pair} down
   */
  paintValues(context, theme, { bitmap, panel, top, left }, across, down) {
    const { scene, camera } = this;
    const lines = scene.about.panels === 1 ? scene.about.shape[scene.form.axes[2]] ?? 1 : 1;
    const tallest = Math.min((camera.scaleY - 2) / lines / 1.15, 13);
    if (tallest < SMALLEST_FONT_SIZE || camera.scaleX < NARROWEST_WITH_TEXT) return;

    /** @type {{cell: Cell, texts: Record<string, string[]>, ink: string}[]} */
    const cells = [];
    for (let row = down[0]; row < down[1]; row++) {
      for (let column = across[0]; column < across[1]; column++) {
        const cell = { panel, row: top + row, column: left + column };
        const texts = scene.textsOf(cell);
        if (texts) cells.push({ cell, texts, ink: bitmap.inkOn(row * bitmap.canvas.width + column, theme) });
      }
    }
    const fitting = (/** @type {string[]} */ texts) =>
      Math.min((camera.scaleX * 0.88) / CHARACTER_WIDTH / Math.max(...texts.map(({ length }) => length)), tallest);
    /** @type {(kind: "exact" | "brief", size: number) => boolean} */
    const allFit = (kind, size) => cells.every(({ texts }) => fitting(texts[kind]) >= Math.min(size, tallest));
    const digits = allFit("exact", 10) ? "exact" : allFit("brief", SMALLEST_FONT_SIZE) ? "brief" : "terse";
    const sizes = cells.map(({ texts }) => fitting(texts[digits]));
    const size = sizes.reduce((least, own) => (own >= SMALLEST_FONT_SIZE ? Math.min(least, own) : least), tallest);
    Object.assign(context, { font: `${size}px ${theme.code}`, textAlign: "center", textBaseline: "middle" });
    cells.forEach(({ cell, texts, ink }, i) => {
      const [x, y] = this.placeOf(cell);
      // A number that the edge has cut would read as another.
      const room = camera.width / 2 - Math.abs(x - camera.x) * camera.scaleX;
      const isCut = texts[digits].some(({ length }) => (length * size * CHARACTER_WIDTH) / 2 > room);
      if (sizes[i] < SMALLEST_FONT_SIZE || isCut) return;
      context.fillStyle = ink;
      texts[digits].forEach((text, line) => {
        context.fillText(text, camera.screenX(x), camera.screenY(y) + (line - (lines - 1) / 2) * size * 1.15);
      });
    });
  }

  /**
   * The outline is both black and white, so that it shows on any colour.
   * @param {CanvasRenderingContext2D} context
   * @param {Cell} cursor
   */
  paintCursor(context, { panel, row, column }) {
    const [x, y, width, height] = this.boxOf(panel, [column, column + 1], [row, row + 1]);
    for (const [strokeStyle, lineWidth] of [["#000", 3], ["#fff", 1]]) {
      Object.assign(context, { strokeStyle, lineWidth });
      context.strokeRect(x - 0.5, y - 0.5, width + 1, height + 1);
    }
  }

  remarks() {
    const { steps, is_speckled: isSpeckled } = this.scene.about;
    const [rows, columns] = steps[this.level];
    if (rows * columns === 1 || this.scene.about.is_pattern) return [];
    return [`cells are means of ${rows}×${columns}`, ...(isSpeckled ? ["tinted cells have some nan or inf"] : [])];
  }
}
