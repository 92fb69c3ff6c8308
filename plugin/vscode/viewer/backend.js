// The page asks the same questions of the debugger, through the extension, and of a saved file.

/** @param {string} base64 */
function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** @implements {Backend} */
class DebuggerBackend {
  /** @param {{postMessage(message: object): void}} editor */
  constructor(editor) {
    this.editor = editor;
    this.lastId = 0;
    /** @type {Map<number, (json: Uint8Array) => void>} */
    this.waiting = new Map();
    addEventListener("message", ({ data }) => {
      if (data.kind !== "answer") return;
      this.waiting.get(data.id)?.(data.json);
      this.waiting.delete(data.id);
    });
  }

  /** @type {Backend["ask"]} */
  async ask(expression, flags) {
    const id = ++this.lastId;
    this.editor.postMessage({ kind: "ask", id, expression, flags });
    const json = await new Promise((resolve) => this.waiting.set(id, resolve));
    const answer = JSON.parse(new TextDecoder().decode(json));
    if (answer.error) throw new Error(answer.error);
    return answer;
  }

  hasForm() {
    return true;
  }
}

/** @implements {Backend} */
class FileBackend {
  /** @param {string} text Each line has a question, a colon, and the answer deflated in base64. */
  constructor(text) {
    this.answers = new Map(text.split("\n").map((line) => /** @type {[string, string]} */ (line.split(":"))));
    /** @type {string[]} */
    this.forms = [];
    this.header = "";
  }

  /** @type {Backend["ask"]} */
  async ask(_expression, flags) {
    const packed = this.answers.get(flags);
    if (!packed) throw new Error("This file does not have that part of the tensor.");
    const stream = new Response(bytesOf(packed)).body?.pipeThrough(new DecompressionStream("deflate"));
    return new Response(stream).json();
  }

  /** @param {string} name */
  hasForm(name) {
    return this.forms.includes(name);
  }
}
