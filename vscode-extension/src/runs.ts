import * as vscode from "vscode";
import type { Run } from "./protocol.ts";

/** Quicker runs would only make the notification flash. */
const millisecondsBeforeProgress = 1000;

async function showProgress(run: Promise<unknown>, cancel: vscode.CancellationTokenSource): Promise<void> {
  const options = { location: vscode.ProgressLocation.Notification, title: "Running the kernel", cancellable: true };
  await vscode.window.withProgress(options, async (progress, token) => {
    token.onCancellationRequested(() => {
      cancel.cancel();
    });
    let seconds = 1;
    const clock = setInterval(() => {
      progress.report({ message: `${++seconds} s` });
    }, 1000);
    await Promise.allSettled([run]);
    clearInterval(clock);
  });
}

/** The device in the status bar, and the full text of each result in an output channel. */
export class RunView implements vscode.Disposable {
  private readonly status = vscode.window.createStatusBarItem("slanglens.device", vscode.StatusBarAlignment.Right, 101);
  private readonly output = vscode.window.createOutputChannel("slanglens results");
  private readonly editorWatch = vscode.window.onDidChangeActiveTextEditor(() => {
    this.render();
  });
  private device = "";
  private running = 0;

  constructor() {
    this.status.name = "slanglens device";
  }

  showDevice(device: string): void {
    this.device = device;
    this.render();
  }

  showResults(): void {
    this.output.show(true);
  }

  /** Starts a run, and shows its progress if it takes long. */
  async follow(start: (token: vscode.CancellationToken) => Promise<Run | null>): Promise<void> {
    const cancel = new vscode.CancellationTokenSource();
    const run = start(cancel.token);
    const delay = setTimeout(() => void showProgress(run, cancel), millisecondsBeforeProgress);
    this.running++;
    this.render();
    try {
      const result = await run;
      if (result) {
        this.output.appendLine(result.text);
        this.device = result.device || this.device;
      }
    } finally {
      clearTimeout(delay);
      cancel.dispose();
      this.running--;
      this.render();
    }
  }

  dispose(): void {
    vscode.Disposable.from(this.status, this.output, this.editorWatch).dispose();
  }

  private render(): void {
    if (!vscode.workspace.isTrusted) {
      this.describe("$(shield) running is off", "Trust this workspace to run kernels", "workbench.trust.manage");
    } else if (this.running > 0) {
      this.describe("$(loading~spin) running", "Stop the run", "slanglens.stop");
    } else {
      this.describe(`$(chip) ${this.device}`, "The device that runs Slang kernels", "slanglens.selectDevice");
    }
    if (this.running > 0 || vscode.window.visibleTextEditors.some((editor) => editor.document.languageId === "slang")) {
      this.status.show();
    } else {
      this.status.hide();
    }
  }

  private describe(text: string, tooltip: string, command: string): void {
    Object.assign(this.status, { text, tooltip, command });
  }
}

export async function selectDevice(): Promise<void> {
  const choice = await vscode.window.showQuickPick(
    [
      { label: "auto", description: "a GPU if there is one, else the CPU" },
      { label: "cpu", description: "the CPU executor, which also finds races and unwritten memory" },
      { label: "cuda", description: "the first NVIDIA GPU" },
    ],
    { title: "Run Slang kernels on" },
  );
  if (choice) {
    const settings = vscode.workspace.getConfiguration("slanglens");
    const isSetInWorkspace = settings.inspect("device")?.workspaceValue !== undefined;
    await settings.update("device", choice.label, !isSetInWorkspace);
  }
}
