import * as vscode from "vscode";

export function isSlang(document: vscode.TextDocument): boolean {
  return document.languageId === "slang" && ["file", "untitled"].includes(document.uri.scheme);
}

/** The Slang editor that commands act on. One of the extension's own views may have the focus. */
export function slangEditor(): vscode.TextEditor | undefined {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  return [activeTextEditor, ...visibleTextEditors].find((editor) => editor && isSlang(editor.document));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Calls back once a Slang document has been left alone for a moment after an edit. */
export function onDidPauseEditing(listener: (document: vscode.TextDocument) => unknown): vscode.Disposable {
  const timers = new WeakMap<vscode.TextDocument, NodeJS.Timeout>();
  return vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
    if (isSlang(document) && contentChanges.length > 0) {
      clearTimeout(timers.get(document));
      timers.set(document, setTimeout(listener, 400, document));
    }
  });
}
