// The editor tab that holds the viewer. While it is closed or hidden, nothing asks the debugger.
"use strict";

const fs = require("fs");
const vscode = require("vscode");

class Panel {
  /**
   * @param {import("vscode").ExtensionContext} context
   * @param {(command: string) => Promise<Uint8Array>} ask
   * @param {() => string} whyUnavailable Gives an empty string if the debugger can be asked.
   */
  constructor(context, ask, whyUnavailable) {
    this.context = context;
    this.ask = ask;
    this.whyUnavailable = whyUnavailable;
    /** @type {import("vscode").WebviewPanel | undefined} */
    this.tab = undefined;
    /** @type {Promise<unknown>} It resolves when the page listens. */
    this.loaded = Promise.resolve();
    this.isRefreshDue = false;
  }

  /** @param {string} [expression] It is pinned and shown. */
  async show(expression) {
    if (this.tab) this.tab.reveal();
    else this.open();
    await this.loaded;
    this.tab?.webview.postMessage({ kind: "show", expression });
  }

  open() {
    const tab = vscode.window.createWebviewPanel("tensorpeek", "Tensors", vscode.ViewColumn.Beside, {
      enableScripts: true,
      retainContextWhenHidden: true,
      localResourceRoots: [],
    });
    this.tab = tab;
    const state = this.context.workspaceState;
    this.loaded = new Promise((resolve) => {
      tab.webview.onDidReceiveMessage(async (message) => {
        if (message.kind === "loaded") {
          const unavailable = this.whyUnavailable();
          resolve(tab.webview.postMessage({ kind: "start", pins: state.get("pins") ?? [], unavailable }));
        } else if (message.kind === "pins") {
          state.update("pins", message.pins);
        } else {
          // VS Code sends a plain Uint8Array as bytes, and Node's subclass of it as a list of numbers.
          const json = new Uint8Array(await this.ask(`tile ${message.flags} --json ${message.expression}`));
          if (this.tab === tab) tab.webview.postMessage({ kind: "answer", id: message.id, json });
        }
      });
    });
    let wasVisible = true;
    tab.onDidChangeViewState(() => {
      if (tab.visible && !wasVisible) this.refresh();
      wasVisible = tab.visible;
    });
    tab.onDidDispose(() => (this.tab = undefined));
    tab.webview.html = fs.readFileSync(`${this.context.extensionPath}/viewer.html`, "utf8");
  }

  /** A stop brings several events close together, and they share one refresh. */
  refresh() {
    if (!this.tab?.visible || this.isRefreshDue) return;
    this.isRefreshDue = true;
    setTimeout(() => {
      this.isRefreshDue = false;
      this.tab?.webview.postMessage({ kind: "refresh", unavailable: this.whyUnavailable() });
    }, 20);
  }
}

module.exports = { Panel };
