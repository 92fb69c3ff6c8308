// Finds the expression for a row of Variables or Watch. Most adapters give one. GDB's own does not,
// so this follows the rows that the editor has expanded.
"use strict";

/** @typedef {{name: string, type?: string, evaluateName?: string, variablesReference: number}} Row */

/**
 * A row of a tensor has an expression for the debugger's Watch, which this turns into a subscript.
 * @param {string} expression
 * @param {string} [type]
 */
function asOperand(expression, type) {
  if (type === "tensor_row") return expression.replaceAll("->at[", "[0][").replaceAll(".at[", "[");
  return /^\$tensor\("([^"\\]*)"\)$/.exec(expression)?.[1] ?? expression;
}

class Paths {
  constructor() {
    /** @type {Map<number, any>} The arguments of the requests that await a response. */
    this.requests = new Map();
    /** @type {Map<number, {path: string, type?: string}>} By reference. A scope's path is empty. */
    this.parents = new Map();
  }

  /** @param {any} message */
  noteRequest(message) {
    if (["variables", "evaluate"].includes(message.command)) this.requests.set(message.seq, message.arguments);
  }

  /** @param {any} message */
  noteReply(message) {
    if (message.event === "stopped") this.parents.clear();
    const request = this.requests.get(message.request_seq);
    this.requests.delete(message.request_seq);
    const body = message.body ?? {};
    for (const scope of body.scopes ?? []) this.parents.set(scope.variablesReference, { path: "" });
    if (request?.expression && body.variablesReference) {
      this.parents.set(body.variablesReference, { path: `(${request.expression})`, type: body.type });
    }
    for (const row of (request && body.variables) ?? []) {
      const path = row.variablesReference && this.of(request.variablesReference, row);
      if (path) this.parents.set(row.variablesReference, { path, type: row.type });
    }
  }

  /**
   * @param {number} reference That of the row's parent.
   * @param {Row} row
   * @returns {string | undefined} Nothing if the row's name does not say how to reach it.
   */
  of(reference, row) {
    if (row.evaluateName) return asOperand(row.evaluateName, row.type);
    const parent = this.parents.get(reference);
    if (!parent) return undefined;
    // GDB gives a pointer or a reference one child, which is what it leads to.
    if (row.name === "value" && parent.type?.endsWith("&")) return parent.path;
    if (row.name === "value" && /\*( ?const)?$/.test(parent.type ?? "")) return `(*${parent.path})`;
    if (/^[A-Za-z_]\w*$/.test(row.name)) return parent.path ? `${parent.path}.${row.name}` : row.name;
    // The rows of a map are numbered too, but their numbers are not its keys.
    const index = /^\[?(\d+)\]?$/.exec(row.name);
    return index && !parent.type?.includes("map") ? `${parent.path}[${index[1]}]` : undefined;
  }
}

module.exports = { Paths };
