// A pane shows one expression: it fetches the scene, and keeps the canvas and the controls in step.

/** @type {Record<string, string>} */
const LABELS = {
  matrix: "Matrix",
  channel: "One channel",
  image_hwc: "Image (HWC)",
  image_chw: "Image (CHW)",
  flow_hwc: "Flow (HWC)",
  flow_chw: "Flow (CHW)",
  grid_hwc: "Grid (HWC)",
  grid_chw: "Grid (CHW)",
  nv12: "NV12",
  line: "Line",
  points: "Points",
  heat: "Heat",
  grey: "Grey",
  rgb: "RGB",
  bgr: "BGR",
};

/** @param {string} id */
function fromTemplate(id) {
  const template = /** @type {HTMLTemplateElement} */ (document.getElementById(id));
  return /** @type {HTMLElement} */ (template.content.firstElementChild?.cloneNode(true));
}

/** @returns {Choices} */
function newChoices() {
  return { camera: new Camera(), at: [], marksChanges: false };
}

/** @returns {Theme} */
function currentTheme() {
  const style = getComputedStyle(document.body);
  const names = ["back", "text", "muted", "edge", "accent", "code"];
  return /** @type {any} */ (Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`)])));
}

class Pane {
  /**
   * @param {Backend} backend
   * @param {string} expression
   * @param {Choices} choices
   * @param {(pane: Pane) => void} onMove Called when the user moves the camera, cursor or a slider.
   */
  constructor(backend, expression, choices, onMove) {
    this.backend = backend;
    this.expression = expression;
    this.choices = choices;
    this.onMove = onMove;
    this.element = fromTemplate("pane");
    this.element.classList.add("blank");
    this.canvas = /** @type {HTMLCanvasElement} */ (this.element.querySelector(".picture"));
    this.part("expression").textContent = expression;
    /** @type {{scene: Scene, painter: Painter, look: Look} | undefined} */
    this.shown = undefined;
    this.isLoading = this.isLoadDue = this.isPaintDue = this.isSearching = false;
    /** Why the debugger cannot be asked now, or nothing. */
    this.unavailable = "";
    /** The answer to the user's last request, which takes the readout's place for a while. */
    this.notice = "";
    connectControls(this);
    new ResizeObserver(() => this.repaint()).observe(this.canvas);
  }

  /** @param {string} name */
  part(name) {
    return /** @type {HTMLInputElement} */ (this.element.querySelector(`.${name}`));
  }

  /** @param {string} flags */
  ask(flags) {
    return this.backend.ask(this.expression, this.choices.marksChanges ? `${flags} --changes` : flags);
  }

  /** Fetches the picture anew. Calls that come while it waits share one more fetch. */
  async load() {
    if (this.shown) this.shown.scene.isStale = true;
    this.notice = "";
    this.element.classList.add("stale");
    this.element.ariaBusy = "true";
    this.part("message").textContent = this.shown && this.unavailable.includes("running") ? "" : this.unavailable;
    this.isLoadDue = true;
    if (this.isLoading) return;
    this.isLoading = true;
    while (this.isLoadDue && !this.unavailable) {
      this.isLoadDue = false;
      const { form, at } = this.choices;
      const flags = placeFlags(form?.name, at.map((index, axis) => (form?.axes.includes(axis) ? 0 : index)));
      const answer = await this.ask(flags).catch((error) => error);
      if (!this.isLoadDue) this.take(answer);
    }
    this.isLoading = false;
  }

  /** @param {OverviewAnswer | Error} answer */
  take(answer) {
    const hasFailed = answer instanceof Error;
    this.element.classList.remove("stale");
    this.element.classList.toggle("blank", hasFailed);
    this.part("message").textContent = hasFailed ? answer.message : "";
    this.part("header").textContent = hasFailed ? "" : this.backend.header ?? answer.header;
    this.shown = undefined;
    if (!hasFailed) {
      const { choices } = this;
      const scene = new Scene(answer, (flags) => this.ask(flags), () => this.repaint());
      const Kind = { line: LinePainter, points: PointPainter }[answer.form] ?? CellPainter;
      this.shown = { scene, painter: new Kind(scene, choices.camera), look: this.lookFor(scene) };
      choices.at = answer.at;
      if (choices.cursor && !scene.has(choices.cursor)) choices.cursor = undefined;
      this.showControls(scene);
    }
    this.paint();
  }

  /**
   * @param {Scene} scene
   * @returns {Look}
   */
  lookFor({ about }) {
    const { colouring = "", range } = this.choices;
    const suits = ALTERNATIVES[about.colouring]?.includes(colouring);
    return { colouring: suits ? colouring : about.colouring, range: range ?? about.range, theme: currentTheme() };
  }

  /** This is for a new range, colouring or theme, none of which needs the debugger. */
  recolour() {
    if (!this.shown) return;
    this.shown.look = this.lookFor(this.shown.scene);
    this.showControls(this.shown.scene);
    this.repaint();
  }

  /** @param {Scene} scene */
  showControls(scene) {
    const { about, form } = scene;
    const { colouring, range } = this.lookFor(scene);
    /** @type {(name: string, options: string[], chosen: string) => void} */
    const offer = (name, options, chosen) => {
      this.part(name).replaceChildren(...options.map((one) => new Option(LABELS[one], one, false, one === chosen)));
      this.part(name).hidden = options.length < 2;
    };
    const hasColours = form.name !== "line" && form.name !== "points";
    offer("form", about.forms.map(({ name }) => name).filter((name) => this.backend.hasForm(name)), form.name);
    offer("colouring", (hasColours && ALTERNATIVES[colouring]) || [], colouring);
    this.part("legend").hidden = form.name === "points";
    this.part("changes").ariaPressed = String(this.choices.marksChanges);
    this.part("auto").ariaPressed = String(!this.choices.range);
    ["low", "high"].forEach((name, end) => {
      const input = this.part(name);
      if (input !== document.activeElement) input.value = scaleText(range[end], range[1] - range[0]);
    });

    // The sliders stay as they are if they can, because one may be in the middle of a drag.
    const sliders = this.part("sliders");
    const axes = about.shape.flatMap((size, axis) => (size > 1 && !form.axes.includes(axis) ? [axis] : []));
    if (sliders.dataset.axes !== axes.join()) sliders.replaceChildren(...axes.map((axis) => newSlider(this, axis)));
    sliders.dataset.axes = axes.join();
    axes.forEach((axis, i) => {
      const [, input, output] = /** @type {HTMLInputElement[]} */ ([...sliders.children[i].children]);
      Object.assign(input, { max: about.shape[axis] - 1, value: about.at[axis] });
      output.value = `${about.at[axis]}`.padStart(input.max.length) + ` (0–${input.max})`;
    });
  }

  repaint() {
    if (this.isPaintDue) return;
    this.isPaintDue = true;
    requestAnimationFrame(() => {
      this.isPaintDue = false;
      this.paint();
    });
  }

  paint() {
    const context = freshContext(this.canvas);
    if (!this.shown) {
      this.element.ariaBusy = String(this.element.classList.contains("stale"));
      return;
    }
    const { scene, painter, look } = this.shown;
    const cursor = this.choices.cursor && scene.has(this.choices.cursor) ? this.choices.cursor : undefined;
    painter.frame(this.canvas.clientWidth, this.canvas.clientHeight);
    this.part("readout").textContent = this.notice || (cursor ? scene.describe(cursor) : "");
    painter.paint(context, look, cursor);
    drawLegend(/** @type {any} */ (this.part("bar")), scene, look);
    const remarks = [...this.remarks(scene), ...painter.remarks()];
    this.part("statistics").textContent = [scene.about.statistics, ...remarks].join(" · ");
    this.element.ariaBusy = String(scene.isAsking || scene.isStale || this.isSearching);
  }

  /** @param {Scene} scene */
  remarks({ about, problem }) {
    const count = about.overview.changed_count;
    const changes = count === undefined ? "changes show from the next stop" : `${count} changed since the last stop shown`;
    return [
      problem,
      this.choices.marksChanges && about.form !== "points" ? about.changes_error ?? changes : "",
      about.is_clipped && !this.choices.range && about.form !== "points" ? "the range leaves out outliers" : "",
    ].filter(Boolean);
  }

  /** Paints after the user has moved something, and tells a linked pane. */
  moved() {
    this.notice = "";
    this.repaint();
    this.onMove(this);
  }

  /** @param {string} text */
  say(text) {
    this.notice = text;
    this.repaint();
  }

  /** @param {Pane} leader */
  follow({ choices, shown }) {
    const own = this.choices;
    if (!this.shown || shown?.scene.about.form !== this.shown.scene.about.form) return;
    own.camera.follow(choices.camera);
    own.cursor = choices.cursor;
    const { shape } = this.shown.scene.about;
    const at = shape.map((size, axis) => Math.min(choices.at[axis], size - 1));
    if (choices.at.length === shape.length && at.join() !== own.at.join()) {
      own.at = at;
      this.load();
    }
    this.repaint();
  }

  /** @param {number[]} index It has an index for each axis. A negative one counts from the end. */
  goTo(index) {
    if (!this.shown) return;
    const { scene, painter } = this.shown;
    const { shape, at } = scene.about;
    const whole = index.map((one, axis) => (one < 0 ? one + shape[axis] : one));
    const isInside = whole.every((one, axis) => Number.isInteger(one) && one >= 0 && one < shape[axis]);
    if (whole.length !== shape.length || !isInside || !scene.has(scene.cellOf(whole))) {
      this.say(`Expected an index of the picture, within [${shape.join(", ")}].`);
      return;
    }
    this.choices.cursor = scene.cellOf(whole);
    if (scene.about.form !== "points") this.choices.camera.closeIn(painter.placeOf(this.choices.cursor));
    this.choices.at = whole.map((one, axis) => (scene.form.axes.includes(axis) ? 0 : one));
    if (this.choices.at.join() !== at.join()) this.load();
    this.canvas.focus();
    this.moved();
  }

  async goToFirstNan() {
    this.isSearching = true;
    this.say("Searching…");
    const answer = await this.backend.ask(this.expression, "--first-nan").catch((error) => error);
    this.isSearching = false;
    this.say(answer instanceof Error ? answer.message : "There is no NaN.");
    if (answer.at) this.goTo(answer.at);
  }
}
