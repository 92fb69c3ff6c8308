// Draws the indices and values along the edges of a picture.

const RULER_HEIGHT = 16;
const RULER_FONT_SIZE = 10;
// This is the width of a character of a monospaced font, as a share of its size.
const CHARACTER_WIDTH = 0.62;

/**
 * Returns round numbers from `low` to `high`, which are at least `least` apart.
 * @param {number} low
 * @param {number} high
 * @param {number} least
 */
function ticksIn(low, high, least) {
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const first = Math.ceil(low / step);
  const count = clamp(Math.floor(high / step) - first + 1, 0, 100) || 0;
  return Array.from({ length: count }, (_, i) => (first + i) * step);
}

/**
 * Writes a number of a scale with enough digits to tell it from one `apart` away.
 * @param {number} value
 * @param {number} apart
 */
function scaleText(value, apart) {
  const digits = clamp(Math.ceil(Math.log10(Math.abs(value / apart))) + 2, 4, 17) || 4;
  const rounded = Number(value.toPrecision(apart > 0 ? digits : 4));
  const size = Math.abs(rounded);
  return size !== 0 && (size < 1e-3 || size >= 1e7) ? rounded.toExponential() : String(rounded);
}

/** @param {string | number} widest */
function rulerWidth(widest) {
  return String(widest).length * CHARACTER_WIDTH * RULER_FONT_SIZE + 8;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Theme} theme
 * @param {CanvasTextAlign} textAlign
 */
function useRulerFont(context, theme, textAlign) {
  const font = `${RULER_FONT_SIZE}px ${theme.code}`;
  Object.assign(context, { font, fillStyle: theme.muted, textAlign, textBaseline: "middle" });
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Theme} theme
 * @param {Camera} camera
 */
function drawIndexRulers(context, theme, camera) {
  const { size, isLine } = camera.world;
  const [columns, rows] = camera.inSight([0, 0], size);
  const half = rulerWidth(columns[1]) / 2;
  useRulerFont(context, theme, "center");
  for (const column of ticksIn(columns[0], columns[1] - 1, Math.max((2 * half + 6) / camera.scaleX, 1))) {
    const x = camera.screenX(column + 0.5);
    const y = Math.max(camera.screenY(0), camera.top) - RULER_HEIGHT / 2;
    if (x >= camera.left && x <= camera.left + camera.width - half / 2) context.fillText(String(column), x, y);
  }
  if (isLine) return;
  context.textAlign = "right";
  for (const row of ticksIn(rows[0], rows[1] - 1, camera.scaleY > 14 ? 1 : Math.max(28 / camera.scaleY, 1))) {
    const y = camera.screenY(row + 0.5);
    const x = Math.max(camera.screenX(0), camera.left) - 5;
    if (y >= camera.top && y <= camera.top + camera.height - 4) context.fillText(String(row), x, y);
  }
}

/**
 * Runs `draw` with the rulers' margins protected.
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {() => void} draw
 */
function insideRulers(context, camera, draw) {
  context.save();
  context.beginPath();
  context.rect(camera.left, camera.top, camera.width, camera.height);
  context.clip();
  draw();
  context.restore();
}
