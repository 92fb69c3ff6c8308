// The extension's link to the plugin in one debug session.
"use strict";

const fs = require("fs");
const { answerRequest } = require("./adapters");

const RESUMING = ["continue", "next", "stepIn", "stepOut", "stepBack", "reverseContinue", "restart"];
const WRITING = ["setVariable", "setExpression", "writeMemory"];

// Sessions share one folder of questions, so they share the numbering too.
let lastQuestion = 0;

class Link {
  /**
   * @param {import("vscode").DebugSession} session
   * @param {import("./adapters").Adapter} adapter
   * @param {string} questions The folder through which questions go.
   * @param {() => void} onChange Called when what the viewer shows may be out of date.
   */
  constructor(session, adapter, questions, onChange) {
    this.session = session;
    this.adapter = adapter;
    this.questions = questions;
    this.onChange = onChange;
    /** Frames mean nothing from a resume until the editor has fetched the next stack. */
    this.isRunning = true;
    /** @type {Set<number>} The user's requests that may change a value. */
    this.writes = new Set();
    /** @type {Promise<unknown>} */
    this.queue = Promise.resolve();
  }

  /** @param {any} message A request on its way to the adapter. */
  noteRequest(message) {
    const { command, arguments: details } = message;
    if (RESUMING.includes(command)) this.setRunning(true);
    const isTyped = command === "evaluate" && details.context === "repl";
    if (WRITING.includes(command) || (isTyped && !details.expression.includes(this.questions))) {
      this.writes.add(message.seq);
    }
  }

  /** @param {any} message A response or an event from the adapter. */
  noteReply(message) {
    if (message.event === "continued" || message.event === "stopped") this.setRunning(true);
    if (message.command === "stackTrace" && message.success) this.setRunning(false);
    if (RESUMING.includes(message.command) && !message.success) this.setRunning(false);
    if (this.writes.delete(message.request_seq)) this.onChange();
  }

  /** @param {boolean} isRunning */
  setRunning(isRunning) {
    if (this.isRunning === isRunning) return;
    this.isRunning = isRunning;
    this.onChange();
  }

  /**
   * Runs a tensor command, after those that were asked for before it. The command goes in a file, so
   * nothing in it is ever read by the adapter or by the debugger's own parser.
   * @param {string} command
   * @param {number} frameId
   * @returns {Promise<string>} Its JSON, which has the key `error` if it failed.
   */
  ask(command, frameId) {
    const answer = this.queue.then(() => this.exchange(command, frameId));
    this.queue = answer;
    return answer;
  }

  /**
   * @param {string} command
   * @param {number} frameId
   */
  async exchange(command, frameId) {
    const number = ++lastQuestion;
    const file = `${this.questions}/${number}`;
    let said = "";
    try {
      if (this.isRunning) return JSON.stringify({ error: "The program is running." });
      await fs.promises.writeFile(file, command);
      if (this.adapter.selectsByScopes) await this.session.customRequest("scopes", { frameId });
      const request = answerRequest(this.adapter, this.session.configuration, this.questions, number);
      said = (await this.session.customRequest("evaluate", { ...request, frameId }))?.result;
      return await fs.promises.readFile(`${file}.json`, "utf8");
    } catch (problem) {
      const reason = said || /** @type {Error} */ (problem).message;
      return JSON.stringify({
        error: `The debugger did not answer. It needs Python if it is GDB, and must not have loaded an older tensorpeek. It said: ${reason}`,
      });
    } finally {
      for (const name of [file, `${file}.json`]) fs.rmSync(name, { force: true });
    }
  }
}

module.exports = { Link };
