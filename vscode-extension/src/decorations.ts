import * as vscode from "vscode";
import type { Range } from "vscode-languageclient";

const colours = {
  value: "charts.blue",
  success: "charts.green",
  failure: "errorForeground",
  stale: "disabledForeground",
};

interface Result {
  line: number;
  label: string;
  /** Markdown, in which the server has fenced all that came from the user. */
  details: string;
  tone: keyof typeof colours;
}

/** All that the server has to draw over one document. */
export interface Decorations {
  uri: string;
  inactive: Range[];
  results: Result[];
  /** The lines that the chosen thread did not run. */
  skipped: number[];
  live: boolean;
}

/**
 * Draws results at the ends of their lines, and dims what the preprocessor leaves out and the thread skipped.
 * Other editors get results as inlay hints, which VS Code would draw in grey, or not at all.
 */
export class DecorationView implements vscode.Disposable {
  private readonly dimmed = vscode.window.createTextEditorDecorationType({ opacity: "0.5" });
  private readonly result = vscode.window.createTextEditorDecorationType({ after: { margin: "0 0 0 3ch" } });
  private readonly byUri = new Map<string, Decorations>();
  private readonly watches = [
    vscode.window.onDidChangeVisibleTextEditors(() => {
      this.render();
    }),
    vscode.workspace.onDidCloseTextDocument((document) => this.byUri.delete(document.uri.toString())),
  ];

  update(decorations: Decorations): void {
    this.byUri.set(decorations.uri, decorations);
    this.render();
  }

  dispose(): void {
    vscode.Disposable.from(this.dimmed, this.result, ...this.watches).dispose();
  }

  private render(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const { inactive = [], results = [], skipped = [] } = this.byUri.get(editor.document.uri.toString()) ?? {};
      const ranges = inactive.map(({ start, end }) => new vscode.Range(start.line, 0, end.line, end.character));
      ranges.push(...skipped.map((line) => new vscode.Range(line, 0, line, Number.MAX_SAFE_INTEGER)));
      editor.setDecorations(this.dimmed, ranges);
      editor.setDecorations(this.result, results.map(draw));
    }
  }
}

function draw({ line, label, details, tone }: Result): vscode.DecorationOptions {
  const lineEnd = new vscode.Position(line, Number.MAX_SAFE_INTEGER);
  return {
    range: new vscode.Range(lineEnd, lineEnd),
    hoverMessage: new vscode.MarkdownString(details),
    renderOptions: { after: { contentText: label, color: new vscode.ThemeColor(colours[tone]) } },
  };
}
