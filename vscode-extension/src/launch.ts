import * as vscode from "vscode";
import { slangEditor } from "./documents.ts";
import type { Run } from "./protocol.ts";
import { describeThread } from "./threads.ts";

function statusItem(id: string, name: string, priority: number, tooltip: string, command: string): vscode.StatusBarItem {
  const item = vscode.window.createStatusBarItem(id, vscode.StatusBarAlignment.Right, priority);
  return Object.assign(item, { name, tooltip, command });
}

function label(item: vscode.StatusBarItem, text: string | undefined): void {
  if (text) {
    item.text = text;
    item.show();
  } else {
    item.hide();
  }
}

/** The current document's launch in the status bar: the thread whose values are shown, and whether it is live. */
export class LaunchStatus implements vscode.Disposable {
  private readonly thread = statusItem("thread", "slanglens thread", 102, "Pick another thread", "slanglens.pickThread");
  private readonly live = statusItem("live", "slanglens live mode", 103, "Stop running after each edit", "slanglens.live");
  private readonly byUri = new Map<string, { run?: Run | null; isLive?: boolean }>();
  private readonly watches = [
    vscode.window.onDidChangeActiveTextEditor(() => {
      this.render();
    }),
    vscode.workspace.onDidCloseTextDocument((document) => this.byUri.delete(document.uri.toString())),
  ];

  update(uri: string, change: { run: Run | null } | { isLive: boolean }): void {
    this.byUri.set(uri, { ...this.byUri.get(uri), ...change });
    this.render();
  }

  isLive(uri: string): boolean {
    return this.byUri.get(uri)?.isLive ?? false;
  }

  dispose(): void {
    vscode.Disposable.from(this.thread, this.live, ...this.watches).dispose();
  }

  private render(): void {
    const { run, isLive } = this.byUri.get(slangEditor()?.document.uri.toString() ?? "") ?? {};
    const { thread, block, grid, tensors = [] } = run ?? {};
    label(this.thread, thread && block && grid && `$(target) ${describeThread(thread, block, grid)}`);
    label(this.live, isLive ? "$(pulse) live" : undefined);
    void vscode.commands.executeCommand("setContext", "slanglens.hasTensors", tensors.length > 0);
  }
}
