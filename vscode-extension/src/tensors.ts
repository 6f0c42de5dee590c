import { readFile } from "node:fs/promises";
import * as vscode from "vscode";
import type { FromPage, Source, ToPage } from "../webview/message.ts";
import { questions } from "../webview/questions.ts";
import { analyse, readNpy, subtract, type Elements, type Summary, type Tensor } from "../webview/tensor.ts";
import type { Ask, TensorFiles } from "./protocol.ts";

type Tensors = Partial<Record<Source, Tensor>>;

interface Viewer {
  uri: string;
  name: string;
  panel: vscode.WebviewPanel;
  /** In memory, since the server deletes a run's files. */
  tensors: Tensors;
}

async function read(path: string): Promise<Elements> {
  const { buffer, byteOffset, byteLength } = await readFile(path);
  return readNpy(buffer.byteLength === byteLength ? buffer : buffer.slice(byteOffset, byteOffset + byteLength));
}

async function load({ path, expectedPath, unwrittenPath }: TensorFiles): Promise<Tensors> {
  const unwritten = unwrittenPath ? (await read(unwrittenPath)).data : undefined;
  const result = analyse(await read(path), unwritten);
  const expected = expectedPath ? analyse(await read(expectedPath)) : undefined;
  return expected?.values.length === result.values.length
    ? { Result: result, Expected: { ...expected, shape: result.shape }, Difference: subtract(result, expected, unwritten) }
    : { Result: result };
}

function post({ panel }: Viewer, message: ToPage): void {
  void panel.webview.postMessage(message);
}

function announce(viewer: Viewer): void {
  const summarize = ({ shape, isReal, counts, low, high, mean }: Tensor): Summary => ({ shape, isReal, counts, low, high, mean });
  const summaries = Object.entries(viewer.tensors).map(([source, tensor]) => [source, summarize(tensor)] as const);
  post(viewer, { name: viewer.name, summaries: Object.fromEntries(summaries) });
}

/** A question about a tensor that the latest run lacks is about the result instead: the page is about to start over. */
function answer(viewer: Viewer, message: FromPage): void {
  if (message === "ready") {
    announce(viewer);
    return;
  }
  const tensor = viewer.tensors[message.source] ?? viewer.tensors.Result;
  if (tensor) {
    post(viewer, { id: message.id, answer: questions[message.kind](tensor, message.details as never) });
  }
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
        this.open(uri, tensor.name, await load(tensor));
      }
    }
  }

  /** A viewer whose tensor is not in the latest run says so in its title. */
  async refresh(uri: string): Promise<void> {
    for (const viewer of this.viewers) {
      if (viewer.uri === uri) {
        const tensor = (await this.tensors(uri)).find(({ name }) => name === viewer.name);
        const tensors = tensor && (await load(tensor).catch(() => undefined));
        if (this.viewers.has(viewer)) {
          viewer.panel.title = tensors ? viewer.name : `${viewer.name} (earlier run)`;
          if (tensors) {
            viewer.tensors = tensors;
            announce(viewer);
          }
        }
      }
    }
  }

  private async tensors(uri: string): Promise<TensorFiles[]> {
    return (await this.ask("lastRun", { uri }))?.tensors ?? [];
  }

  private open(uri: string, name: string, tensors: Tensors): void {
    const options = { enableScripts: true, enableForms: false, localResourceRoots: [this.folder] };
    const panel = vscode.window.createWebviewPanel("slanglens.tensor", name, vscode.ViewColumn.Beside, options);
    const viewer = { uri, name, panel, tensors };
    this.viewers.add(viewer);
    panel.onDidDispose(() => this.viewers.delete(viewer));
    panel.webview.onDidReceiveMessage((message: FromPage) => {
      answer(viewer, message);
    });
    panel.webview.html = page(panel.webview, this.folder);
  }
}
