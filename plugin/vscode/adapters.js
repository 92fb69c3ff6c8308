// What differs between debug adapters: how the plugin is loaded, and how a question reaches it.
"use strict";

/**
 * @typedef {object} Adapter
 * @property {"lldb" | "gdb"} debuggerName
 * @property {(config: Record<string, any>, commands: string[]) => void} [addCommands] Puts commands
 *   before the user's own. Where it is missing, they are typed into the console instead.
 * @property {(command: string, config: Record<string, any>) => Evaluation} [asCommand] Runs an LLDB
 *   command. GDB is asked through an expression instead, which every adapter evaluates in its frame.
 * @property {boolean} [selectsByScopes] The adapter ignores the frame of an evaluation, and uses
 *   the one whose scopes were last requested.
 * @property {boolean} [reportsCalls] The adapter sends the events of a step for a call into the program.
 *
 * @typedef {{expression: string, context: string}} Evaluation
 */

/** @type {NonNullable<Adapter["addCommands"]>} */
function addInitCommands(config, commands) {
  config.initCommands = [...commands, ...(config.initCommands ?? [])];
}

/** @type {NonNullable<Adapter["addCommands"]>} */
function addSetupCommands(config, commands) {
  const own = ["-enable-pretty-printing", ...commands].map((text) => ({ text, ignoreFailures: true }));
  config.setupCommands = [...own, ...(config.setupCommands ?? [])];
}

/** @type {Adapter} */
const nsight = { debuggerName: "gdb", addCommands: addInitCommands, selectsByScopes: true };

/** @type {Map<string, Adapter>} */
const adapters = new Map([
  [
    "lldb-dap",
    {
      debuggerName: "lldb",
      addCommands: addInitCommands,
      asCommand: (command, config) => ({
        expression: (config.commandEscapePrefix ?? "`") + command,
        context: "repl",
      }),
      selectsByScopes: true,
    },
  ],
  [
    "lldb", // CodeLLDB
    {
      debuggerName: "lldb",
      addCommands: addInitCommands,
      asCommand: (command) => ({ expression: command, context: "_command" }),
    },
  ],
  ["cppdbg", { debuggerName: "gdb", addCommands: addSetupCommands }],
  ["cuda-gdb", nsight],
  ["cuda-gdbserver", nsight],
  ["gdb", { debuggerName: "gdb", reportsCalls: true }],
  ["gdb-dap", { debuggerName: "gdb", reportsCalls: true }],
]);

/**
 * @param {Record<string, any>} config
 * @returns {Adapter | undefined}
 */
function adapterFor(config) {
  // Both of these run the debugger where the plugin's files are not, or run another debugger.
  if (config.pipeTransport || config.MIMode === "lldb") return undefined;
  return adapters.get(config.type);
}

/** @param {string} text */
function lldbWord(text) {
  return `'${text.replaceAll("'", `'"'"'`)}'`;
}

/**
 * @param {Adapter} adapter
 * @param {string} root The extension's folder.
 * @param {string} questions The folder through which questions go.
 */
function loadCommands(adapter, root, questions) {
  if (adapter.debuggerName === "lldb") {
    return [`plugin load ${lldbWord(`${root}/lib/tensorpeek/libtensorpeek.so`)}`];
  }
  return [
    `source ${root}/share/tensorpeek/tensorpeek_gdb.py`,
    `python gdb.set_convenience_variable("_tensor_questions", ${JSON.stringify(questions)})`,
  ];
}

/**
 * @param {Adapter} adapter
 * @param {Record<string, any>} config
 * @param {string} questions
 * @param {number} number The name of the question's file.
 * @returns {Evaluation}
 */
function answerRequest(adapter, config, questions, number) {
  if (!adapter.asCommand) return { expression: `$_tensor_answer(${number})`, context: "watch" };
  return adapter.asCommand(`tensor answer "${questions}/${number}"`, config);
}

module.exports = { adapterFor, answerRequest, loadCommands };
