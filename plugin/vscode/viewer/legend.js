// Draws the colour bar, with a histogram of the elements above it.

const BAR_HEIGHT = 10;

/**
 * Gives a canvas the pixels that it has on the screen, and clears it.
 * @param {HTMLCanvasElement} canvas
 */
function freshContext(canvas) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scene} scene
 * @param {Look} look
 */
function drawLegend(canvas, scene, look) {
  const context = freshContext(canvas);
  const { clientWidth: width, clientHeight: height } = canvas;
  const { histogram, range, form, is_sampled: isSampled } = scene.about;
  const hasBar = form !== "line";
  const floor = hasBar ? height - BAR_HEIGHT - 1 : height;
  canvas.title = `A histogram of ${isSampled ? "a sample of " : ""}the elements, with heights by square root`;

  // The bins divide the automatic range, which the user may have left.
  const edge = (/** @type {number} */ bin) => {
    const along = bin / histogram.length;
    return width * fractionOf(range[0] * (1 - along) + range[1] * along, look.range);
  };
  const most = Math.max(...histogram, 1);
  context.fillStyle = look.theme.muted;
  histogram.forEach((count, bin) => {
    const tall = Math.ceil(floor * Math.sqrt(count / most));
    context.fillRect(edge(bin), floor - tall, Math.max(edge(bin + 1) - edge(bin) - 1, 1), tall);
  });
  if (!hasBar) return;

  const pixel = new Uint8ClampedArray(3);
  const colouring = look.colouring === "heat" ? "heat" : "grey";
  const colour = colourer({ ...look, colouring, range: [0, 1] }, scene.palette);
  for (let x = 0; x < width; x++) {
    const along = x / (width - 1);
    // A flow's bar shows the colours of motion to the left and to the right.
    if (look.colouring === "flow") setFlowColour(pixel, 0, along < 0.5 ? Math.PI : 0, Math.abs(2 * along - 1));
    else colour(pixel, 0, [along], 0);
    context.fillStyle = `rgb(${pixel.join(",")})`;
    context.fillRect(x, height - BAR_HEIGHT, 2, BAR_HEIGHT);
  }
}
