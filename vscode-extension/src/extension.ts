import * as vscode from "vscode";
import { ExecuteCommandRequest, LanguageClient, type LanguageClientOptions } from "vscode-languageclient/node";
import { DecorationView, type Decorations } from "./decorations.ts";
import { messageOf, slangEditor } from "./documents.ts";
import { GeneratedViews } from "./generated.ts";
import { LaunchStatus } from "./launch.ts";
import { bundledServer } from "./platform.mts";
import type { Ask, Run } from "./protocol.ts";
import { RunView, selectDevice } from "./runs.ts";
import { TensorViewers } from "./tensors.ts";
import { RunTests } from "./testing.ts";
import { forNotification } from "./text.mts";
import { pickThread } from "./threads.ts";

const officialExtension = "shader-slang.slang-language-extension";

let client: LanguageClient | undefined;

async function execute<Answer>(command: string, args: unknown[], token?: vscode.CancellationToken): Promise<Answer> {
  if (!client) {
    throw new Error("The slanglens server is not running");
  }
  try {
    return (await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: args }, token)) as Answer;
  } catch (error) {
    throw token?.isCancellationRequested ? new vscode.CancellationError() : error;
  }
}

const ask: Ask = (name, argument, token) => execute(`slanglens.${name}`, [argument], token);

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const runs = new RunView();
  const decorations = new DecorationView();
  const launch = new LaunchStatus();
  const tensors = new TensorViewers(ask, vscode.Uri.joinPath(context.extensionUri, "dist/webview"));
  const generated = new GeneratedViews(ask);
  let tests: RunTests | undefined;
  const log = vscode.window.createOutputChannel("slanglens");

  const showRun = async (uri: string): Promise<void> => {
    launch.update(uri, { run: await ask("lastRun", { uri }) });
    await tensors.refresh(uri);
  };

  const restart = async (): Promise<void> => {
    await deactivate();
    client = new LanguageClient("slanglens", { command: serverPath(context), args: ["lsp"] }, clientOptions(runs, log));
    client.onNotification("slanglens/device", ({ name }: { name: string }) => {
      runs.showDevice(name);
    });
    client.onNotification("slanglens/decorations", (latest: Decorations) => {
      decorations.update(latest);
      launch.update(latest.uri, { isLive: latest.live });
      if (latest.results.length === 0) {
        launch.update(latest.uri, { run: null });
      }
    });
    client.onNotification("slanglens/ran", ({ uri }: { uri: string }) => {
      showRun(uri).catch(showError);
    });
    runs.showDevice("");
    await client.start();
    if (vscode.workspace.isTrusted && !tests) {
      tests = new RunTests(ask);
      context.subscriptions.push(tests);
    }
  };

  context.subscriptions.push(
    runs,
    decorations,
    launch,
    generated,
    log,
    vscode.commands.registerCommand("slanglens.restart", restart),
    editorCommand("runAtCursor", (_, editor) => atCursor("slanglens.run", editor)),
    editorCommand("live", (uri, editor) =>
      launch.isLive(uri) ? execute("slanglens.toggleLive", [{ uri }]) : atCursor("slanglens.toggleLive", editor),
    ),
    editorCommand("pickThread", (uri) => pickThread(ask, uri)),
    editorCommand("viewTensor", (uri) => tensors.pick(uri)),
    editorCommand("showCuda", (_, editor) => generated.show(editor, "cuda")),
    editorCommand("showPtx", (_, editor) => generated.show(editor, "ptx")),
    vscode.commands.registerCommand("slanglens.selectDevice", selectDevice),
    vscode.commands.registerCommand("slanglens.showResults", () => {
      runs.showResults();
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("slanglens.serverPath")) {
        await restart();
      }
    }),
  );
  void mentionOfficialExtension(context);
  await restart();
}

export async function deactivate(): Promise<void> {
  if (client?.needsStop()) {
    await client.dispose();
  }
}

function serverPath(context: vscode.ExtensionContext): string {
  return vscode.workspace.getConfiguration("slanglens").get<string>("serverPath", "") || context.asAbsolutePath(bundledServer);
}

function clientOptions(runs: RunView, log: vscode.OutputChannel): LanguageClientOptions {
  return {
    documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "slang" })),
    outputChannel: log,
    initializationOptions: () => ({
      allowRuns: vscode.workspace.isTrusted,
      statusNotifications: true,
      slang: vscode.workspace.getConfiguration("slang"),
      slanglens: vscode.workspace.getConfiguration("slanglens"),
    }),
    middleware: {
      // The client would show a failure itself, and make links in it.
      executeCommand: (command, args): unknown =>
        ["slanglens.run", "slanglens.runAgain"].includes(command)
          ? runs.follow((token) => execute<Run | null>(command, args, token)).catch(showError)
          : execute(command, args).catch(showError),
    },
  };
}

function showError(error: unknown): void {
  if (!(error instanceof vscode.CancellationError)) {
    void vscode.window.showErrorMessage(forNotification(messageOf(error)));
  }
}

function editorCommand(name: string, act: (uri: string, editor: vscode.TextEditor) => Promise<void>): vscode.Disposable {
  return vscode.commands.registerCommand(`slanglens.${name}`, async () => {
    const editor = slangEditor();
    if (editor) {
      await act(editor.document.uri.toString(), editor).catch(showError);
    }
  });
}

async function atCursor(command: string, { document, selection }: vscode.TextEditor): Promise<void> {
  await vscode.commands.executeCommand(command, { uri: document.uri.toString(), cursorLine: selection.active.line });
}

async function mentionOfficialExtension(context: vscode.ExtensionContext): Promise<void> {
  const key = "mentionedOfficialExtension";
  if (!vscode.extensions.getExtension(officialExtension) || context.globalState.get(key)) {
    return;
  }
  await context.globalState.update(key, true);
  const choice = await vscode.window.showInformationMessage(
    "The official Slang extension is also enabled, so errors will show twice. Disable one of the two for this workspace.",
    "Show the official extension",
  );
  if (choice) {
    await vscode.commands.executeCommand("extension.open", officialExtension);
  }
}
