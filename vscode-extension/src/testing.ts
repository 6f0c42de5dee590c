import * as vscode from "vscode";
import { isSlang, messageOf, onDidPauseEditing } from "./documents.ts";
import type { Ask, Run } from "./protocol.ts";
import { forTerminal } from "./text.mts";

const slangFiles = "**/*.slang";

function childrenOf(items: vscode.TestItemCollection): vscode.TestItem[] {
  return [...items].map(([, item]) => item);
}

function failures({ findings, text }: Run): vscode.TestMessage[] {
  const messages = findings.map(({ uri, range: { start }, message }) => {
    const location = new vscode.Location(vscode.Uri.parse(uri), new vscode.Position(start.line, start.character));
    return Object.assign(new vscode.TestMessage(message), { location });
  });
  return messages.length > 0 ? messages : [new vscode.TestMessage(text)];
}

/** Each `@run` line as a test in the Test Explorer, under its file. */
export class RunTests implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController("slanglens", "Slang kernels");
  private readonly files = vscode.workspace.createFileSystemWatcher(slangFiles);
  private readonly watches = [
    this.files.onDidCreate((uri) => this.list(uri)),
    this.files.onDidChange((uri) => this.list(uri)),
    this.files.onDidDelete((uri) => this.list(uri)),
    vscode.workspace.onDidOpenTextDocument((document) => isSlang(document) && this.list(document.uri)),
    vscode.workspace.onDidCloseTextDocument((document) => isSlang(document) && this.list(document.uri)),
    onDidPauseEditing(({ uri }) => this.list(uri)),
  ];

  constructor(private readonly ask: Ask) {
    this.controller.resolveHandler = this.controller.refreshHandler = () => this.discover();
    this.controller.createRunProfile("Run", vscode.TestRunProfileKind.Run, (request, token) => this.run(request, token), true);
    for (const { uri } of vscode.workspace.textDocuments.filter(isSlang)) {
      void this.list(uri);
    }
  }

  dispose(): void {
    vscode.Disposable.from(this.controller, this.files, ...this.watches).dispose();
  }

  private async discover(): Promise<void> {
    for (const uri of await vscode.workspace.findFiles(slangFiles, "**/{.*,node_modules,site-packages}/**")) {
      await this.list(uri);
    }
  }

  private async list(uri: vscode.Uri): Promise<void> {
    const id = uri.toString();
    // A file that cannot be read has no tests.
    const runs = await this.ask("listRuns", { uri: id }).catch(() => []);
    if (runs.length === 0) {
      this.controller.items.delete(id);
      return;
    }
    const file = this.controller.items.get(id) ?? this.controller.createTestItem(id, vscode.workspace.asRelativePath(uri), uri);
    const tests = runs.map(({ line, name, launch }, index) => {
      // An id that outlasts edits keeps the test's last outcome with it.
      const namesakes = runs.slice(0, index).filter((earlier) => earlier.name === name).length;
      const testId = `${name} ${namesakes}`;
      const test = file.children.get(testId) ?? this.controller.createTestItem(testId, name, uri);
      const description = launch.startsWith(name) ? launch.slice(name.length) : launch;
      return Object.assign(test, { range: new vscode.Range(line, 0, line, 0), description });
    });
    file.children.replace(tests);
    this.controller.items.add(file);
  }

  private async run(request: vscode.TestRunRequest, token: vscode.CancellationToken): Promise<void> {
    const session = this.controller.createTestRun(request);
    const isWanted = (item: vscode.TestItem): boolean => !request.exclude?.includes(item);
    const tests = (request.include ?? childrenOf(this.controller.items))
      .filter(isWanted)
      .flatMap((item) => (item.parent ? [item] : childrenOf(item.children).filter(isWanted)));
    for (const test of tests) {
      session.enqueued(test);
    }
    for (const test of tests) {
      try {
        await this.runOne(session, test, token);
      } catch (error) {
        if (token.isCancellationRequested) {
          session.skipped(test);
        } else {
          session.errored(test, new vscode.TestMessage(messageOf(error)));
        }
      }
    }
    session.end();
  }

  private async runOne(session: vscode.TestRun, test: vscode.TestItem, token: vscode.CancellationToken): Promise<void> {
    let run: Run | null = null;
    if (test.uri && !token.isCancellationRequested) {
      session.started(test);
      await vscode.workspace.openTextDocument(test.uri);
      await this.list(test.uri);
      run = await this.ask("run", { uri: test.uri.toString(), line: test.range?.start.line }, token);
    }
    if (!run || run.cancelled) {
      session.skipped(test);
      return;
    }
    session.appendOutput(forTerminal(`${run.text}\n`), undefined, test);
    if (run.passed) {
      session.passed(test, run.milliseconds);
    } else {
      session.failed(test, failures(run), run.milliseconds);
    }
  }
}
