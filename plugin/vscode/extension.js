// Loads the plugin into each debug session, and connects the viewer to the focused frame.
"use strict";

const fs = require("fs");
const os = require("os");
const vscode = require("vscode");
const { adapterFor, loadCommands } = require("./adapters");
const { Link, errorAnswer } = require("./link");
const { Panel } = require("./panel");
const { Paths } = require("./paths");

const OPTIONS = ["style", "precision", "linewidth", "threshold", "edgeitems", "sci_mode", "stats"];

/** @type {Map<string, {link: Link, paths: Paths, dueCommands: string[]}>} By the session's id. */
const sessions = new Map();

/**
 * A workspace's settings may say anything, and must not be able to add a command.
 * @param {string} option
 * @returns {string | undefined}
 */
function settingOf(option) {
  const value = String(vscode.workspace.getConfiguration("tensorpeek").get(option) ?? "");
  return /^\w+$/.test(value) ? value : undefined;
}

/** Returns the session of the focused frame, if the plugin can be asked about that frame. */
function focus() {
  return [...sessions.values()].find(({ link }) => link.frameId() !== undefined);
}

function whyUnavailable() {
  if (focus()) return "";
  return sessions.size > 0 ? "The program is running." : "No program is being debugged with LLDB or GDB.";
}

/** Returns a text that changes when the viewer must look again, or nothing between two focused frames. */
function outlook() {
  const link = focus()?.link;
  if (link) return [link.session.id, link.revision, vscode.debug.activeStackItem?.threadId, link.frameId()].join();
  return [...sessions.values()].some((known) => known.link.hasCalled) ? undefined : whyUnavailable();
}

/** Sends the settings that have changed. A running program gets them at its next stop. */
function sendDueCommands() {
  const focused = focus();
  if (!focused?.dueCommands.length) return;
  for (const command of focused.dueCommands.splice(0)) focused.link.ask(command);
  focused.link.revision++;
}

/**
 * @param {any} [target] A row of Variables or Watch. Anything else means the editor's selection.
 * @returns {string | undefined}
 */
function expressionOf(target) {
  if (target?.variable) {
    const paths = sessions.get(target.sessionId ?? vscode.debug.activeDebugSession?.id)?.paths;
    return paths?.of(target.container?.variablesReference, target.variable);
  }
  const editor = vscode.window.activeTextEditor;
  if (!editor) return undefined;
  const { document, selection } = editor;
  const path = /[A-Za-z_]\w*(?:(?:\.|->)[A-Za-z_]\w*(?![\w(]))*/;
  const range = selection.isEmpty ? document.getWordRangeAtPosition(selection.active, path) : selection;
  return range && document.getText(range).replace(/\s+/g, " ").trim();
}

/** @param {import("vscode").ExtensionContext} context */
function activate(context) {
  // Only this user can enter the folder.
  const questions = fs.mkdtempSync(`${os.tmpdir()}/tensorpeek-`);
  const ask = async (/** @type {string} */ command) =>
    focus()?.link.ask(command) ?? errorAnswer(whyUnavailable());
  const panel = new Panel(context, ask, whyUnavailable);
  let lastOutlook = outlook();
  const onChange = () => {
    sendDueCommands();
    const now = outlook() ?? lastOutlook;
    if (now !== lastOutlook) panel.refresh();
    lastOutlook = now;
  };
  const onSessionsChange = () => {
    vscode.commands.executeCommand("setContext", "tensorpeek.isDebugging", sessions.size > 0);
    onChange();
  };

  /** @param {import("./adapters").Adapter} adapter */
  const startCommands = (adapter) => [
    ...loadCommands(adapter, context.extensionPath, questions),
    ...OPTIONS.filter(settingOf).map((option) => `tensor set ${option} ${settingOf(option)}`),
  ];

  /** @param {import("vscode").DebugSession} session */
  const createDebugAdapterTracker = (session) => {
    const adapter = adapterFor(session.configuration);
    if (!adapter) return undefined;
    const link = new Link(session, adapter, questions, onChange);
    const paths = new Paths();
    sessions.set(session.id, { link, paths, dueCommands: [] });
    onSessionsChange();
    // GDB refuses a command while the program runs, so this may have to wait for the first stop.
    let isLoaded = Boolean(adapter.addCommands);
    const loadByConsole = () => {
      isLoaded = true;
      for (const expression of startCommands(adapter)) {
        session.customRequest("evaluate", { expression, context: "repl" }).then(undefined, () => (isLoaded = false));
      }
    };
    return {
      /** @param {any} message */
      onWillReceiveMessage(message) {
        link.noteRequest(message);
        paths.noteRequest(message);
      },
      /** @param {any} message */
      onDidSendMessage(message) {
        if (!isLoaded && (message.command === "initialize" || message.event === "stopped")) loadByConsole();
        link.noteReply(message);
        paths.noteReply(message);
      },
    };
  };

  context.subscriptions.push(
    { dispose: () => fs.rmSync(questions, { recursive: true, force: true }) },
    vscode.debug.registerDebugConfigurationProvider("*", {
      resolveDebugConfigurationWithSubstitutedVariables(_folder, config) {
        const adapter = adapterFor(config);
        adapter?.addCommands?.(config, startCommands(adapter));
        return config;
      },
    }),
    vscode.debug.registerDebugAdapterTrackerFactory("*", { createDebugAdapterTracker }),
    vscode.debug.onDidChangeActiveStackItem(() => {
      focus()?.link.onFocus?.();
      onChange();
    }),
    vscode.debug.onDidTerminateDebugSession((session) => {
      sessions.delete(session.id);
      onSessionsChange();
    }),
    vscode.workspace.onDidChangeConfiguration((event) => {
      const commands = OPTIONS.filter((option) => event.affectsConfiguration(`tensorpeek.${option}`)).map(
        (option) => (settingOf(option) ? `set ${option} ${settingOf(option)}` : `reset ${option}`),
      );
      for (const { dueCommands } of sessions.values()) dueCommands.push(...commands);
      if (commands.length > 0) onChange();
    }),
    vscode.commands.registerCommand("tensorpeek.open", () => panel.show()),
    vscode.commands.registerCommand("tensorpeek.view", (target) => {
      const expression = expressionOf(target);
      if (target?.variable && !expression) {
        vscode.window.showWarningMessage("The debugger gives no expression for this row. Type one in the viewer.");
      }
      return panel.show(expression);
    }),
  );
}

module.exports = { activate };
