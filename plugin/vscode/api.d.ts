// The parts of VS Code's and Node's interfaces that the extension uses, so that checking it needs no npm.

declare module "vscode" {
  interface Disposable {
    dispose(): unknown;
  }
  type Event<T> = (listener: (event: T) => unknown) => Disposable;
  type Configuration = Record<string, any>;

  interface ExtensionContext {
    extensionPath: string;
    subscriptions: Disposable[];
    workspaceState: { get(key: string): unknown; update(key: string, value: unknown): PromiseLike<void> };
  }
  interface DebugSession {
    id: string;
    configuration: Configuration;
    customRequest(command: string, details: object): PromiseLike<any>;
  }
  interface DebugAdapterTracker {
    onWillReceiveMessage(message: unknown): void;
    onDidSendMessage(message: unknown): void;
  }
  interface WebviewPanel {
    visible: boolean;
    webview: { html: string; postMessage(message: object): PromiseLike<boolean>; onDidReceiveMessage: Event<any> };
    reveal(): void;
    onDidChangeViewState: Event<unknown>;
    onDidDispose: Event<void>;
  }
  interface Range {
    isEmpty: boolean;
  }
  interface TextEditor {
    selection: Range & { active: object };
    document: {
      getText(range: Range): string;
      getWordRangeAtPosition(position: object, pattern: RegExp): Range | undefined;
    };
  }
  enum ViewColumn {
    Beside = -2,
  }

  const commands: {
    registerCommand(name: string, run: (target?: any) => unknown): Disposable;
    executeCommand(name: string, ...values: unknown[]): PromiseLike<unknown>;
  };
  const debug: {
    activeDebugSession?: DebugSession;
    activeStackItem?: { session: DebugSession; threadId: number; frameId?: number };
    onDidChangeActiveStackItem: Event<unknown>;
    onDidTerminateDebugSession: Event<DebugSession>;
    registerDebugConfigurationProvider(
      type: string,
      provider: { resolveDebugConfigurationWithSubstitutedVariables(folder: unknown, config: Configuration): Configuration },
    ): Disposable;
    registerDebugAdapterTrackerFactory(
      type: string,
      factory: { createDebugAdapterTracker(session: DebugSession): DebugAdapterTracker | undefined },
    ): Disposable;
  };
  const window: {
    activeTextEditor?: TextEditor;
    createWebviewPanel(type: string, title: string, column: ViewColumn, options: object): WebviewPanel;
    showWarningMessage(text: string): PromiseLike<unknown>;
  };
  const workspace: {
    getConfiguration(section: string): { get(key: string): unknown };
    onDidChangeConfiguration: Event<{ affectsConfiguration(key: string): boolean }>;
  };
}

declare module "fs" {
  function mkdtempSync(prefix: string): string;
  function readFileSync(path: string, encoding: "utf8"): string;
  function rmSync(path: string, options: { force: boolean; recursive?: boolean }): void;
  const promises: {
    readFile(path: string): Promise<Uint8Array>;
    writeFile(path: string, text: string): Promise<void>;
  };
}

declare module "os" {
  function tmpdir(): string;
}
