// A real VS Code (code-server) with the packed extension installed, driven through Chromium.

import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { chromium, type Browser, type Page } from "playwright-core";

/** Every wait ends as soon as its condition holds, so the limit can suit the slowest machine. */
const patience = 180_000;

function findProgram(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  return names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(existsSync);
}

export const browserPath = process.env.CHROMIUM ?? findProgram("chromium", "chromium-browser", "google-chrome");

const settings = {
  "window.autoDetectColorScheme": true,
  "workbench.preferredDarkColorTheme": "Default Dark Modern",
  "workbench.preferredLightColorTheme": "Default Light Modern",
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.activityBar.location": "hidden",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.layoutControl.enabled": false,
  "window.commandCenter": false,
  "chat.disableAIFeatures": true,
  "breadcrumbs.enabled": false,
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": { other: "off" },
  "editor.fontSize": 15,
  "editor.padding.top": 10,
  "editor.scrollBeyondLastLine": false,
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "slanglens.device": "cpu",
  "slanglens.timeLimit": 3600,
};

export class Installation {
  /** By the browser from VS Code's server, over its web sockets. */
  bytesReceived = 0;
  private readonly home = mkdtempSync(path.join(tmpdir(), "slanglens-vscode-"));
  private readonly project = path.join(this.home, "kernels");
  private server: ChildProcess | undefined;
  private browser: Browser | undefined;

  install(): void {
    mkdirSync(this.project);
    mkdirSync(path.join(this.home, "data/User"), { recursive: true });
    writeFileSync(path.join(this.home, "data/User/settings.json"), JSON.stringify(settings));
    // If a workspace could name the server, trusted or not, no test would pass.
    mkdirSync(path.join(this.project, ".vscode"));
    writeFileSync(path.join(this.project, ".vscode/settings.json"), JSON.stringify({ "slanglens.serverPath": "/bin/false" }));
    const vsix = path.join(this.home, "slanglens.vsix");
    execFileSync(process.execPath, [path.join(import.meta.dirname, "../scripts/package.mts"), "--output", vsix]);
    execFileSync(process.execPath, this.codeServer("--install-extension", vsix), { env: this.environment() });
  }

  /** Starts a new VS Code on copies of the Slang files of this folder, with one of them open. */
  async open(name: string, { trusted }: { trusted: boolean }): Promise<Page> {
    await this.close();
    const file = path.join(this.project, name);
    for (const source of readdirSync(import.meta.dirname).filter((entry) => entry.endsWith(".slang"))) {
      copyFileSync(path.join(import.meta.dirname, source), path.join(this.project, source));
    }
    const address = await this.listen(trusted ? ["--disable-workspace-trust"] : []);
    this.browser = await chromium.launch({ executablePath: browserPath, timeout: patience });
    const page = await this.browser.newPage({ viewport: { width: 1060, height: 600 }, deviceScaleFactor: 1.5, colorScheme: "dark" });
    page.setDefaultTimeout(patience);
    page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => (this.bytesReceived += payload.length)));
    const payload = JSON.stringify([["openFile", `vscode-remote://${address}${file}`]]);
    await page.goto(`http://${address}/?${new URLSearchParams({ folder: this.project, payload }).toString()}`);
    return page;
  }

  async remove(): Promise<void> {
    await this.close();
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  private async close(): Promise<void> {
    await this.browser?.close();
    if (this.server?.pid !== undefined && this.server.exitCode === null) {
      process.kill(-this.server.pid, "SIGKILL");
      await once(this.server, "exit");
    }
    this.server = this.browser = undefined;
  }

  /** Starts the server on a free port, and gives its address. */
  private async listen(flags: string[]): Promise<string> {
    const offline = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"];
    const words = this.codeServer("--bind-addr", "127.0.0.1:0", "--auth", "none", ...offline, ...flags);
    const server = spawn(process.execPath, words, {
      env: this.environment(),
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    this.server = server;
    for await (const line of createInterface(server.stdout)) {
      const address = /listening on http:\/\/([\d.:]+)/.exec(line)?.[1];
      if (address) {
        server.stdout.resume();
        return address;
      }
    }
    throw new Error("code-server ended before it listened");
  }

  private codeServer(...words: string[]): string[] {
    const launcher = findProgram("code-server");
    if (!launcher) {
      throw new Error("code-server is not on PATH");
    }
    const entry = path.join(launcher, "../../share/code-server/out/node/entry.js");
    const data = path.join(this.home, "data");
    return [entry, "--user-data-dir", data, "--extensions-dir", path.join(this.home, "extensions"), ...words];
  }

  private environment(): NodeJS.ProcessEnv {
    const folders = { XDG_CONFIG_HOME: this.home, XDG_DATA_HOME: this.home, XDG_CACHE_HOME: this.home };
    return { ...process.env, ...folders, EXTENSIONS_GALLERY: "{}" };
  }
}
