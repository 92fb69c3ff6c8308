// The extension's link to the plugin in one debug session.
"use strict";

const fs = require("fs");
const vscode = require("vscode");
const { answerRequest } = require("./adapters");

const RESUMING = ["continue", "next", "stepIn", "stepOut", "stepBack", "reverseContinue", "restart"];
const WRITING = ["setVariable", "setExpression", "writeMemory"];

// Sessions share one folder of questions, so they share the numbering too.
let lastQuestion = 0;

/** @param {string} error */
function errorAnswer(error) {
  return new TextEncoder().encode(JSON.stringify({ error }));
}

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
    /** This counts the stops and the writes, after each of which the same frame may hold other values. */
    this.revision = 0;
    this.isAsking = this.hasCalled = false;
    /** @type {(() => void) | undefined} Set while a question waits for the editor to focus a frame again. */
    this.onFocus = undefined;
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
    // GDB reports a call into the program, as for a copy from a GPU, as if it were a step. To look
    // again after our own call would never end.
    const isCall = message.event === "continued" || message.body?.reason === "function call";
    if (isCall && this.isAsking) {
      this.hasCalled = true;
    } else if (message.event === "continued" || message.event === "stopped") {
      this.revision++;
      this.setRunning(true);
    }
    if (message.command === "stackTrace" && message.success) this.setRunning(false);
    if (RESUMING.includes(message.command) && !message.success) this.setRunning(false);
    if (!this.writes.delete(message.request_seq)) return;
    this.revision++;
    this.onChange();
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
   * @returns {Promise<Uint8Array>} Its JSON, which has the key `error` if it failed. Bytes reach the page
   *   several times sooner than a string.
   */
  ask(command) {
    const answer = this.queue.then(() => this.exchange(command));
    this.queue = answer;
    return answer;
  }

  /** Returns the id of the focused frame, if that is one of this session's and the program is stopped. */
  frameId() {
    const item = vscode.debug.activeStackItem;
    return item?.session.id === this.session.id && !this.isRunning ? item.frameId : undefined;
  }

  /** @param {string} command */
  async exchange(command) {
    const frameId = this.frameId();
    if (frameId === undefined) return errorAnswer("The program is running.");
    const { session, adapter, questions } = this;
    const number = ++lastQuestion;
    const file = `${questions}/${number}`;
    const refocused = new Promise((resolve) => (this.onFocus = () => resolve(undefined)));
    let said = "";
    try {
      this.isAsking = true;
      await fs.promises.writeFile(file, command);
      if (adapter.selectsByScopes) await session.customRequest("scopes", { frameId });
      const request = answerRequest(adapter, session.configuration, questions, number);
      said = (await session.customRequest("evaluate", { ...request, frameId }))?.result;
      // The events of a call come after the response, and before that of any later request.
      if (adapter.reportsCalls) await session.customRequest("threads", {});
      // A call also ends the ids of frames, until the editor has fetched the stack again.
      if (this.hasCalled) await Promise.race([refocused, new Promise((resolve) => setTimeout(resolve, 2000))]);
      return await fs.promises.readFile(`${file}.json`);
    } catch (problem) {
      const reason = said || /** @type {Error} */ (problem).message;
      const needs = "It needs Python if it is GDB, and must not have loaded an older tensorpeek.";
      return errorAnswer(`The debugger did not answer. ${needs} It said: ${reason}`);
    } finally {
      this.isAsking = this.hasCalled = false;
      for (const name of [file, `${file}.json`]) fs.rmSync(name, { force: true });
    }
  }
}

module.exports = { Link, errorAnswer };
