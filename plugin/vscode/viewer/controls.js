// Connects the mouse, the keyboard and the toolbar to a pane.

/** @type {Record<string, Pair>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * @param {Pane} pane
 * @param {number} axis
 */
function newSlider(pane, axis) {
  const slider = fromTemplate("slider");
  const input = /** @type {HTMLInputElement} */ (slider.children[1]);
  slider.children[0].textContent = `axis ${axis}`;
  input.oninput = () => {
    pane.choices.at = pane.choices.at.map((index, other) => (other === axis ? input.valueAsNumber : index));
    pane.load();
    pane.moved();
  };
  return slider;
}

/**
 * A drag turns a plot in three dimensions, and moves anything else.
 * @param {Pane} pane
 * @param {Pair} pixels
 * @param {boolean} alwaysPans
 */
function dragBy({ shown, choices }, pixels, alwaysPans) {
  const about = shown?.scene.about;
  if (about?.form === "points" && about.size[1] === 3 && !alwaysPans) choices.camera.turn(pixels);
  else choices.camera.pan(pixels);
}

/** @param {Pane} pane */
function connectPointer(pane) {
  const { canvas, choices } = pane;
  canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
  canvas.onpointermove = (event) => {
    if (event.buttons & 1) dragBy(pane, [event.movementX, event.movementY], event.shiftKey);
    else choices.cursor = pane.shown?.painter.cellAt(event.offsetX, event.offsetY);
    pane.moved();
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    choices.camera.zoomBy(2 ** (-pixels / 240), [event.offsetX, event.offsetY]);
    pane.moved();
  };
}

/**
 * @param {Pane} pane
 * @param {KeyboardEvent} event
 * @returns {boolean} Whether the key is one of the viewer's.
 */
function pressKey(pane, { key, shiftKey, altKey }) {
  if (!pane.shown) return false;
  const { choices, canvas } = pane;
  const { camera } = choices;
  const { scene, painter } = pane.shown;
  /** @type {Pair} */
  const middle = [canvas.clientWidth / 2, canvas.clientHeight / 2];
  const cursor = choices.cursor ?? painter.cellAt(...middle) ?? { panel: 0, row: 0, column: 0 };
  const button = { f: "fit", n: "first-nan", c: "changes" }[key.toLowerCase()];
  if (key in ARROWS && (shiftKey || altKey)) {
    dragBy(pane, [-60 * ARROWS[key][0], -60 * ARROWS[key][1]], shiftKey);
  } else if (key in ARROWS) {
    const next = { ...cursor, row: cursor.row + ARROWS[key][1], column: cursor.column + ARROWS[key][0] };
    choices.cursor = choices.cursor && scene.has(next) ? next : cursor;
    camera.reveal(painter.placeOf(choices.cursor));
  } else if (["+", "=", "-"].includes(key)) {
    const [x, y] = painter.placeOf(cursor);
    camera.zoomBy(key === "-" ? 0.5 : 2, choices.cursor ? [camera.screenX(x), camera.screenY(y)] : middle);
  } else if (key === "PageUp" || key === "PageDown") {
    const slider = /** @type {HTMLInputElement | null} */ (pane.element.querySelector(".slider:last-child input"));
    slider?.stepUp(key === "PageUp" ? -1 : 1);
    slider?.dispatchEvent(new Event("input"));
  } else if (key.toLowerCase() === "g") {
    pane.part("go-to").select();
  } else if (button && !pane.part(button).hidden) {
    pane.part(button).click();
    return true;
  } else {
    return false;
  }
  pane.moved();
  return true;
}

/** @param {Pane} pane */
function connectRange(pane) {
  for (const name of ["low", "high"]) {
    pane.part(name).onchange = () => {
      const [low, high] = ["low", "high"].map((end) => Number(pane.part(end).value.trim() || NaN));
      if (Number.isFinite(low) && Number.isFinite(high) && low < high) {
        pane.choices.range = [low, high];
        pane.say("");
        pane.recolour();
      } else {
        pane.say("Expected a range of two numbers that rise.");
      }
    };
  }
  pane.part("auto").onclick = () => {
    pane.choices.range = pane.choices.range ? undefined : pane.shown?.look.range;
    pane.recolour();
  };
}

/** @param {Pane} pane */
function connectControls(pane) {
  const { choices } = pane;
  connectPointer(pane);
  connectRange(pane);
  pane.canvas.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || !pressKey(pane, event)) return;
    event.preventDefault();
    event.stopPropagation(); // The editor would act on the key too.
  };
  pane.part("form").onchange = () => {
    choices.form = pane.shown?.scene.about.forms.find(({ name }) => name === pane.part("form").value);
    choices.cursor = undefined;
    choices.camera.isFitted = true;
    pane.load();
  };
  pane.part("colouring").onchange = () => {
    choices.colouring = pane.part("colouring").value;
    pane.recolour();
  };
  pane.part("go-to").onkeydown = ({ key }) => {
    if (key === "Enter") pane.goTo(pane.part("go-to").value.split(/[\s,()[\]]+/).filter(Boolean).map(Number));
  };
  pane.part("first-nan").onclick = () => pane.goToFirstNan();
  pane.part("changes").onclick = () => {
    choices.marksChanges = !choices.marksChanges;
    pane.load();
  };
  pane.part("fit").onclick = () => {
    choices.camera.isFitted = true;
    pane.moved();
  };
}
