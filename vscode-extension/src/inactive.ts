import * as vscode from "vscode";
import type { Range } from "vscode-languageclient";

export interface InactiveRegions {
  uri: string;
  regions: Range[];
}

/** Dims the lines that the preprocessor leaves out. */
export class InactiveView implements vscode.Disposable {
  private readonly dimmed = vscode.window.createTextEditorDecorationType({ opacity: "0.5" });
  private readonly regions = new Map<string, vscode.Range[]>();
  private readonly editorWatch = vscode.window.onDidChangeVisibleTextEditors(() => {
    this.render();
  });

  update({ uri, regions }: InactiveRegions): void {
    const ranges = regions.map(({ start, end }) => new vscode.Range(start.line, 0, end.line, end.character));
    this.regions.set(uri, ranges);
    this.render();
  }

  dispose(): void {
    vscode.Disposable.from(this.dimmed, this.editorWatch).dispose();
  }

  private render(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      editor.setDecorations(this.dimmed, this.regions.get(editor.document.uri.toString()) ?? []);
    }
  }
}
