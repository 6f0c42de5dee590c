import * as vscode from "vscode";
import { LanguageClient, type LanguageClientOptions } from "vscode-languageclient/node";
import { DecorationView, type Decorations } from "./decorations.ts";
import { bundledServer } from "./platform.mts";
import { RunView, selectDevice, type RunResult } from "./runs.ts";

const officialExtension = "shader-slang.slang-language-extension";

let client: LanguageClient | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const runs = new RunView();
  const decorations = new DecorationView();
  const log = vscode.window.createOutputChannel("slanglens");

  const restart = async (): Promise<void> => {
    await deactivate();
    client = new LanguageClient("slanglens", { command: serverPath(context), args: ["lsp"] }, clientOptions(runs, log));
    client.onNotification("slanglens/device", ({ name }: { name: string }) => {
      runs.showDevice(name);
    });
    client.onNotification("slanglens/decorations", (latest: Decorations) => {
      decorations.update(latest);
    });
    runs.showDevice("");
    await client.start();
  };

  context.subscriptions.push(
    runs,
    decorations,
    log,
    vscode.commands.registerCommand("slanglens.restart", restart),
    vscode.commands.registerCommand("slanglens.runAtCursor", runAtCursor),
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
      executeCommand: (command, args, next) => {
        const answer = next(command, args) as Thenable<RunResult | null>;
        return command === "slanglens.run" ? runs.follow(answer) : answer;
      },
    },
  };
}

async function runAtCursor(): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (editor) {
    const target = { uri: editor.document.uri.toString(), cursorLine: editor.selection.active.line };
    await vscode.commands.executeCommand("slanglens.run", target);
  }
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
