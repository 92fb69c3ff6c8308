// Starts the page. In the editor it keeps the pinned expressions, and shows one or two of them.

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

/** @param {() => void} listener */
function onThemeChange(listener) {
  new MutationObserver(listener).observe(document.documentElement, { attributeFilter: ["style"] });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", listener);
}

class Pinboard {
  /** @param {{postMessage(message: object): void}} editor */
  constructor(editor) {
    this.editor = editor;
    this.backend = new DebuggerBackend(editor);
    /** @type {Map<string, Choices>} */
    this.pins = new Map();
    /** @type {Pane[]} */
    this.panes = [];
    this.unavailable = "";

    const input = byId("new-pin");
    input.onkeydown = ({ key }) => {
      if (key !== "Enter" || !input.value.trim()) return;
      this.show(input.value.trim());
      input.value = "";
    };
    byId("link").onclick = () => {
      byId("link").ariaPressed = String(byId("link").ariaPressed !== "true");
      this.lead(this.panes[0]);
    };
    onThemeChange(() => this.panes.forEach((pane) => pane.recolour()));
    addEventListener("message", ({ data }) => this.receive(data));
    editor.postMessage({ kind: "loaded" });
  }

  /** @param {any} message */
  receive(message) {
    this.unavailable = message.unavailable ?? this.unavailable;
    if (message.kind === "start") {
      this.pins = new Map(message.pins.map((/** @type {string} */ expression) => [expression, newChoices()]));
      this.arrange([]);
    } else if (message.kind === "refresh") {
      this.panes.forEach((pane) => this.refresh(pane));
    } else if (message.kind === "show" && message.expression) {
      this.show(message.expression);
      this.panes.find(({ expression }) => expression === message.expression)?.canvas.focus();
    } else if (message.kind === "show") {
      byId("new-pin").focus();
    }
  }

  /** @param {Pane} pane */
  refresh(pane) {
    pane.unavailable = this.unavailable;
    pane.load();
  }

  shownExpressions() {
    return this.panes.map(({ expression }) => expression);
  }

  /**
   * Pins an expression, and shows it in the first pane unless it is in sight already.
   * @param {string} expression
   */
  show(expression) {
    if (!this.pins.has(expression)) this.pins.set(expression, newChoices());
    const shown = this.shownExpressions();
    this.arrange(shown.includes(expression) ? shown : [expression, ...shown.slice(1)]);
  }

  /** @param {string} expression */
  unpin(expression) {
    this.pins.delete(expression);
    this.arrange(this.shownExpressions().filter((other) => other !== expression));
  }

  /** @param {Pane} leader */
  lead(leader) {
    if (byId("link").ariaPressed !== "true") return;
    for (const pane of this.panes) if (pane !== leader) pane.follow(leader);
  }

  /** @param {string[]} expressions Those to show, from the left. */
  arrange(expressions) {
    this.panes = expressions.map((expression) => {
      const kept = this.panes.find((pane) => pane.expression === expression);
      if (kept) return kept;
      const choices = this.pins.get(expression) ?? newChoices();
      const pane = new Pane(this.backend, expression, choices, (leader) => this.lead(leader));
      this.refresh(pane);
      return pane;
    });
    byId("panes").replaceChildren(...this.panes.map(({ element }) => element));
    byId("link").hidden = this.panes.length < 2;
    this.listPins();
    this.editor.postMessage({ kind: "pins", pins: [...this.pins.keys()] });
  }

  /** Chips that remain are not made anew, so that one keeps the keyboard's focus. */
  listPins() {
    const list = byId("pin-list");
    const chips = /** @type {HTMLElement[]} */ ([...list.children]);
    for (const chip of chips) if (!this.pins.has(chip.dataset.expression ?? "")) chip.remove();
    for (const expression of this.pins.keys()) {
      const kept = chips.find(({ dataset }) => dataset.expression === expression);
      const chip = kept ?? list.appendChild(this.newChip(expression));
      chip.classList.toggle("shown", this.shownExpressions().includes(expression));
    }
  }

  /** @param {string} expression */
  newChip(expression) {
    const chip = fromTemplate("pin");
    const [name, beside, remove] = /** @type {HTMLElement[]} */ ([...chip.children]);
    chip.dataset.expression = name.textContent = expression;
    const edit = () => {
      this.unpin(expression);
      byId("new-pin").value = expression;
      byId("new-pin").focus();
    };
    name.onclick = () => this.show(expression);
    name.ondblclick = edit;
    name.onkeydown = ({ key }) => void (key === "F2" && edit());
    beside.onclick = () => {
      const shown = this.shownExpressions();
      const others = shown.filter((other) => other !== expression);
      this.arrange(shown.length === 2 && others.length === 1 ? others : [...others.slice(0, 1), expression]);
    };
    remove.onclick = () => this.unpin(expression);
    return chip;
  }
}

async function showSavedTensor() {
  byId("pins").hidden = true;
  const backend = new FileBackend(byId("answers").textContent ?? "");
  byId("answers").remove();
  const { expression, header, rank, forms, range } = await backend.ask("", "about");
  Object.assign(backend, { forms, header });
  document.title = `${expression} ${header}`;
  const choices = { ...newChoices(), at: Array(rank).fill(0), range };
  const pane = new Pane(backend, expression, choices, () => {});
  pane.choices.form = { name: forms[0], axes: [-1, -1, -1] };
  pane.part("changes").hidden = true;
  byId("panes").append(pane.element);
  onThemeChange(() => pane.recolour());
  await pane.load();
  pane.canvas.focus();
}

if (typeof acquireVsCodeApi === "function") new Pinboard(acquireVsCodeApi());
else showSavedTensor();
