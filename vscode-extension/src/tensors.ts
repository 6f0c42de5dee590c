import { readFile } from "node:fs/promises";
import * as vscode from "vscode";
import type { TensorMessage } from "../webview/message.ts";
import type { Ask, TensorFiles } from "./protocol.ts";

interface Viewer {
  uri: string;
  name: string;
  panel: vscode.WebviewPanel;
  /** Kept because VS Code discards a hidden page, and the server deletes a run's files. */
  message: TensorMessage;
}

async function contents(path: string): Promise<ArrayBuffer> {
  const { buffer, byteOffset, byteLength } = await readFile(path);
  return buffer.byteLength === byteLength ? buffer : buffer.slice(byteOffset, byteOffset + byteLength);
}

async function load({ name, path, expectedPath, unwrittenPath }: TensorFiles): Promise<TensorMessage> {
  return {
    name,
    values: await contents(path),
    expected: expectedPath ? await contents(expectedPath) : undefined,
    unwritten: unwrittenPath ? await contents(unwrittenPath) : undefined,
  };
}

/** The page holds nothing of the user's, and may load nothing but its own script and style sheet. */
function page(webview: vscode.Webview, folder: vscode.Uri): string {
  const address = (file: string): string => webview.asWebviewUri(vscode.Uri.joinPath(folder, file)).toString();
  const nonce = crypto.randomUUID();
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
  return `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="${policy}">
  <link rel="stylesheet" href="${address("main.css")}">
</head>
<body><script nonce="${nonce}" src="${address("main.js")}"></script></body>
</html>`;
}

/** The open tensor viewers. Each shows one tensor of its document's latest run. */
export class TensorViewers {
  private readonly viewers = new Set<Viewer>();

  constructor(
    private readonly ask: Ask,
    private readonly folder: vscode.Uri,
  ) {}

  async pick(uri: string): Promise<void> {
    const items = (await this.tensors(uri)).map(({ name, type, statistics }) => ({
      label: name,
      description: type,
      detail: statistics,
    }));
    if (items.length === 0) {
      void vscode.window.showInformationMessage("Run a kernel first, then view one of its tensors.");
      return;
    }
    const choice = await vscode.window.showQuickPick(items, { title: "View a tensor" });
    const open = [...this.viewers].find((viewer) => viewer.uri === uri && viewer.name === choice?.label);
    if (open) {
      open.panel.reveal();
    } else if (choice) {
      // A live run may have replaced the files while the list was open.
      const tensor = (await this.tensors(uri)).find(({ name }) => name === choice.label);
      if (tensor) {
        this.open(uri, await load(tensor));
      }
    }
  }

  /** A viewer whose tensor is not in the latest run says so in its title. */
  async refresh(uri: string): Promise<void> {
    for (const viewer of this.viewers) {
      if (viewer.uri === uri) {
        const tensor = (await this.tensors(uri)).find(({ name }) => name === viewer.name);
        const message = tensor && (await load(tensor).catch(() => undefined));
        if (this.viewers.has(viewer)) {
          viewer.panel.title = message ? viewer.name : `${viewer.name} (earlier run)`;
          if (message) {
            viewer.message = message;
            void viewer.panel.webview.postMessage(message);
          }
        }
      }
    }
  }

  private async tensors(uri: string): Promise<TensorFiles[]> {
    return (await this.ask("lastRun", { uri }))?.tensors ?? [];
  }

  private open(uri: string, message: TensorMessage): void {
    const options = { enableScripts: true, enableForms: false, localResourceRoots: [this.folder] };
    const panel = vscode.window.createWebviewPanel("slanglens.tensor", message.name, vscode.ViewColumn.Beside, options);
    const viewer = { uri, name: message.name, panel, message };
    this.viewers.add(viewer);
    panel.onDidDispose(() => this.viewers.delete(viewer));
    panel.webview.onDidReceiveMessage(() => panel.webview.postMessage(viewer.message));
    panel.webview.html = page(panel.webview, this.folder);
  }
}
