import * as vscode from "vscode";
import { messageOf, onDidPauseEditing } from "./documents.ts";
import type { Ask, GeneratedCode } from "./protocol.ts";

const scheme = "slanglens-generated";
const extensions = { cuda: "cu", ptx: "ptx" };

interface Listing extends GeneratedCode {
  uri: vscode.Uri;
  source: vscode.TextDocument;
  target: keyof typeof extensions;
  /** The version of the source that `lines` refers to. */
  version: number;
}

/** Read-only CUDA and PTX beside the source. The cursor's line in either lights up its lines in the other. */
export class GeneratedViews implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly listings = new Map<string, Listing>();
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changes.event;
  private readonly linked = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.wordHighlightStrongBackground"),
    overviewRulerColor: new vscode.ThemeColor("editorOverviewRuler.wordHighlightStrongForeground"),
  });
  private readonly watches = [
    vscode.workspace.registerTextDocumentContentProvider(scheme, this),
    vscode.workspace.onDidCloseTextDocument(({ uri, isClosed }) => isClosed && this.listings.delete(uri.toString())),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
      if (textEditor === vscode.window.activeTextEditor) {
        this.link(textEditor);
      }
    }),
    vscode.window.onDidChangeVisibleTextEditors(() => this.refresh()),
    onDidPauseEditing(() => this.refresh()),
  ];

  constructor(private readonly ask: Ask) {}

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.listings.get(uri.toString())?.code ?? "";
  }

  async show(editor: vscode.TextEditor, target: Listing["target"]): Promise<void> {
    const source = editor.document;
    const uri = vscode.Uri.from({ scheme, path: `${source.uri.path}.${extensions[target]}` });
    const { version } = source;
    const generated = await vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: "Compiling" }, () =>
      this.ask("emit", { uri: source.uri.toString(), target }),
    );
    this.listings.set(uri.toString(), { ...generated, uri, source, target, version });
    this.changes.fire(uri);
    await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true, preview: false });
    this.link(editor);
  }

  dispose(): void {
    vscode.Disposable.from(this.changes, this.linked, ...this.watches).dispose();
  }

  private visible(): { editor: vscode.TextEditor; listing: Listing }[] {
    return vscode.window.visibleTextEditors.flatMap((editor) => {
      const listing = this.listings.get(editor.document.uri.toString());
      return listing ? [{ editor, listing }] : [];
    });
  }

  private async refresh(): Promise<void> {
    for (const { listing } of this.visible()) {
      const { source, target } = listing;
      const { version } = source;
      if (version !== listing.version) {
        const generated = await this.ask("emit", { uri: source.uri.toString(), target }).catch((error: unknown) => ({
          code: messageOf(error).replace(/^/gm, "// "),
          lines: [],
        }));
        if (version > listing.version) {
          Object.assign(listing, generated, { version });
          this.changes.fire(listing.uri);
        }
      }
    }
  }

  private link(from: vscode.TextEditor): void {
    const cursor = from.selection.active.line;
    const own = this.listings.get(from.document.uri.toString());
    const source = own?.source ?? from.document;
    const line = own ? (own.lines[cursor] ?? -1) : cursor;
    const current = this.visible().filter(({ listing }) => listing.source === source && listing.version === source.version);
    for (const editor of vscode.window.visibleTextEditors) {
      let lines: number[] = [];
      if (current.length > 0 && line >= 0) {
        const origins = current.find((shown) => shown.editor === editor)?.listing.lines ?? [];
        lines = editor.document === source ? [line] : origins.flatMap((origin, at) => (origin === line ? [at] : []));
      }
      const ranges = lines.map((at) => new vscode.Range(at, 0, at, 0));
      editor.setDecorations(this.linked, ranges);
      if (ranges[0] && editor !== from) {
        editor.revealRange(ranges[0], vscode.TextEditorRevealType.InCenterIfOutsideViewport);
      }
    }
  }
}
