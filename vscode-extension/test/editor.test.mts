import assert from "node:assert/strict";
import path from "node:path";
import { after, before, suite, test } from "node:test";
import type { FrameLocator, Locator, Page } from "playwright-core";
import { browserPath, Installation } from "./vscode.mts";

/** The editor draws spaces as no-break spaces. */
function words(text: string): RegExp {
  return new RegExp(text.replace(/[[\]().*+]/g, "\\$&").replaceAll(" ", "\\s+"));
}

function line(page: Page, text: string): Locator {
  return page.locator(".view-line", { hasText: words(text) });
}

/** Results are drawn by a style sheet, so they are in no element's text. */
function drawnResults(): string[] {
  return [...document.querySelectorAll(".view-line span")].map((span) => getComputedStyle(span, "::after").content);
}

async function waitForResult(page: Page, text: string): Promise<void> {
  await page.waitForFunction(`(${drawnResults.toString()})().some((drawn) => drawn.includes(${JSON.stringify(text)}))`);
}

function statusItem(page: Page, text: string): Locator {
  return page.locator(".statusbar-item[id*='slanglens']", { hasText: text });
}

async function goTo(page: Page, lineText: string): Promise<void> {
  await line(page, lineText).click({ position: { x: 5, y: 5 } });
}

async function typeAtEndOf(page: Page, lineText: string, typed: string): Promise<void> {
  await goTo(page, lineText);
  await page.keyboard.press("End");
  await page.keyboard.type(typed);
}

async function erase(page: Page, count: number): Promise<void> {
  for (let i = 0; i < count; i++) {
    await page.keyboard.press("Backspace");
  }
}

/** Runs a command, or with no ">" opens a file. The list is made once, and may be made before the editor is ready. */
async function quickOpen(page: Page, text: string): Promise<void> {
  for (let attemptsLeft = 30; ; attemptsLeft--) {
    try {
      await page.keyboard.press("F1");
      await page.locator(".quick-input-box input").fill(text, { timeout: 5000 });
      await listed(page, text.replace(">", "")).waitFor({ timeout: 5000 });
      break;
    } catch (error) {
      if (attemptsLeft === 0) {
        throw error;
      }
      await page.keyboard.press("Escape");
    }
  }
  await listed(page, text.replace(">", "")).click();
}

function listed(page: Page, label: string): Locator {
  return page.locator(".quick-input-list .label-name", { hasText: new RegExp(`^${words(label).source}$`) }).first();
}

async function openAlone(page: Page, file: string): Promise<void> {
  await quickOpen(page, ">View: Close Editors in Other Groups");
  await quickOpen(page, file);
  await page.locator(`.monaco-editor[data-uri$="${file}"]`).waitFor();
}

async function runLine(page: Page, text: string): Promise<void> {
  await goTo(page, text);
  await quickOpen(page, ">slanglens: Run at Cursor");
}

async function waitForDimming(page: Page, text: string, isDimmed: boolean): Promise<void> {
  await page.waitForFunction(
    ([source, wanted]) => {
      const found = [...document.querySelectorAll(".view-line")].find((row) => new RegExp(source).test(row.textContent));
      return found && [...found.querySelectorAll("span")].some((span) => getComputedStyle(span).opacity === "0.5") === wanted;
    },
    [words(text).source, isDimmed] as const,
  );
}

async function openViewer(page: Page, tensor: string): Promise<FrameLocator> {
  await page.getByRole("button", { name: "View Tensor" }).click();
  await listed(page, tensor).click();
  return page.frameLocator("iframe.webview").frameLocator("#active-frame");
}

async function pointPastMiddle(viewer: FrameLocator): Promise<void> {
  const picture = viewer.locator("canvas");
  const { width = 0, height = 0 } = (await picture.boundingBox()) ?? {};
  await picture.hover({ position: { x: width / 2 + 9, y: height / 2 + 9 } });
}

async function closeViewer(page: Page, tensor: string): Promise<void> {
  await page.locator(".tab", { hasText: tensor }).click({ button: "middle" });
  await page.locator("iframe.webview").waitFor({ state: "detached" });
}

async function useTheme(page: Page, colorScheme: "light" | "dark"): Promise<void> {
  await page.emulateMedia({ colorScheme });
  await page.locator(`.monaco-workbench.${colorScheme === "light" ? "vs" : "vs-dark"}`).waitFor();
}

async function screenshot(page: Page, name: string): Promise<void> {
  const folder = process.env.SLANGLENS_SCREENSHOTS;
  for (const theme of folder ? (["light", "dark"] as const) : []) {
    await useTheme(page, theme);
    await page.waitForTimeout(1000);
    await page.screenshot({ path: path.join(folder ?? "", `${name}-${theme}.png`) });
  }
}

// CI must have a browser. Elsewhere its absence should not fail the other tests.
const skip = !browserPath && !process.env.CI && "needs Chromium: install it, or set CHROMIUM to its path";

void suite("in VS Code", { skip }, () => {
  const vscode = new Installation();
  let page: Page;
  before(async () => {
    vscode.install();
    page = await vscode.open("square.slang", { trusted: true });
    await statusItem(page, "cpu").waitFor();
  });
  after(() => vscode.remove());

  void test("an error is underlined and mended, and Run shows the values", async () => {
    const lenses = page.locator(".codelens-decoration a", { hasText: "Run" });
    const squiggle = page.locator(".squiggly-error");
    await lenses.first().waitFor();
    assert.doesNotMatch((await page.evaluate(drawnResults)).join(), /ms on/, "opening a file runs nothing");

    const mistake = " i = input;";
    await typeAtEndOf(page, "uint i = globalIndex();", mistake);
    await squiggle.first().waitFor({ state: "attached" });
    await erase(page, mistake.length);
    await squiggle.first().waitFor({ state: "detached" });

    await lenses.first().click();
    await waitForResult(page, "output = [0, 1, 4, 9, 16, 25]");
    await waitForResult(page, "1 expectation met");
    await lenses.last().click();
    await waitForResult(page, "return = 0.15625");

    await page.keyboard.press("Control+s");
    await page.keyboard.press("Control+b");
    await screenshot(page, "results");

    await typeAtEndOf(page, "uint i = globalIndex();", " i++;");
    await waitForResult(page, "(stale) output = [0, 1, 4");
  });

  void test("live mode runs again after an edit, until it is turned off", async () => {
    await goTo(page, "@run square");
    await quickOpen(page, ">slanglens: Toggle Live Mode");
    await statusItem(page, "live").waitFor();
    await typeAtEndOf(page, "output[i] =", " output[i] += 100;");
    await waitForResult(page, "101, 104, 109");
    await statusItem(page, "live").click();
    await statusItem(page, "live").waitFor({ state: "hidden" });
    await quickOpen(page, ">File: Revert File");
  });

  void test("lines show the chosen thread's values, and those that it skipped are dimmed", async () => {
    await openAlone(page, "fade.slang");
    await runLine(page, "@run fade");
    await waitForResult(page, "i = 0");
    await statusItem(page, "thread 0 of block 0").click();
    const box = page.locator(".quick-input-box input");
    await box.fill("64");
    await page.locator(".quick-input-box .monaco-inputbox.error").waitFor();
    await box.fill("thread 20 of block 1");
    await page.locator(".quick-input-box .monaco-inputbox.error").waitFor({ state: "detached" });
    await box.press("Enter");
    await waitForResult(page, "i = 52");
    await waitForDimming(page, "float x =", true);

    await statusItem(page, "thread 20 of block 1").click();
    await box.fill("37");
    await box.press("Enter");
    await statusItem(page, "thread 5 of block 1").waitFor();
    await waitForResult(page, "x = 18.5");
    await waitForDimming(page, "float x =", false);
    await waitForDimming(page, "x = sqrt(-x);", true);
    await screenshot(page, "values");
  });

  void test("the viewer shows a tensor in each way, with its NaNs and unwritten elements", async () => {
    const viewer = await openViewer(page, "output");
    await viewer.locator(".legend", { hasText: /1 NaN.*4 unwritten/ }).waitFor();
    await pointPastMiddle(viewer);
    await viewer.getByText("[3, 4] = 14").waitFor();
    await screenshot(page, "heat-map");

    await viewer.getByRole("button", { name: "Histogram" }).click();
    await viewer.locator(".bin").first().hover();
    await viewer.getByText("0 to 0.33594: 1").waitFor();

    await viewer.getByRole("button", { name: "Table" }).click();
    await viewer.locator("td.nan").hover();
    await viewer.getByText("[1, 2] = NaN").waitFor();
    const heading = viewer.locator("th").first();
    const background = (): Promise<string> => heading.evaluate((cell) => getComputedStyle(cell).backgroundColor);
    const dark = await background();
    await useTheme(page, "light");
    await viewer.locator("body.vscode-light").waitFor();
    assert.notEqual(await background(), dark);
    await useTheme(page, "dark");
    await screenshot(page, "table");
    await closeViewer(page, "output");
  });

  void test("the viewer shows the difference from @expect, and follows a new run", async () => {
    await runLine(page, "@run twice");
    await statusItem(page, "thread 5 of block 1").waitFor({ state: "hidden" });
    const viewer = await openViewer(page, "values");
    await viewer.getByRole("button", { name: "Difference" }).click();
    await viewer.locator("header", { hasText: "-1 to 0" }).waitFor();
    await screenshot(page, "difference");
    await typeAtEndOf(page, "*= cube", " values[cudaThreadIdx().x] += 1;");
    await page.keyboard.press("Control+Home");
    await runLine(page, "@run twice");
    await viewer.locator("header", { hasText: "0 to 1," }).waitFor();
    await quickOpen(page, ">File: Revert File");
    await closeViewer(page, "values");
  });

  void test("a higher rank is shown in slices, or as the colours of an image", async () => {
    const viewer = await openViewer(page, "cube");
    await viewer.getByRole("slider", { name: "axis 2" }).fill("1");
    await pointPastMiddle(viewer);
    await viewer.getByText("[2, 3, 1] = 46").waitFor();
    await viewer.getByRole("button", { name: "Image" }).click();
    await pointPastMiddle(viewer);
    await viewer.getByText("[2, 3, :] = 45, 46, 47").waitFor();
    await screenshot(page, "image");
    await closeViewer(page, "cube");
  });

  void test("a tensor of 64 MiB opens without travelling to the page, and printed text stays text", async (context) => {
    await openAlone(page, "large.slang");
    await runLine(page, "@run noise");
    await waitForResult(page, " ;color:red} <b>[x](command:y)");
    const [start, received] = [performance.now(), vscode.bytesReceived];
    const viewer = await openViewer(page, "field");
    await viewer.locator("canvas[width]").waitFor();
    context.diagnostic(`opened in ${Math.round(performance.now() - start)} ms, with ${vscode.bytesReceived - received} bytes`);
    assert.ok(vscode.bytesReceived - received < 8e6);
    await viewer.locator("header", { hasText: "[4096, 4096]-1 to " }).waitFor();

    const blocked = await viewer.locator("body").evaluate(async (body) => {
      const violation = new Promise<SecurityPolicyViolationEvent>((resolve) => {
        document.addEventListener("securitypolicyviolation", resolve);
      });
      body.append(Object.assign(document.createElement("script"), { text: "document.body.remove()" }));
      return (await violation).originalPolicy;
    });
    assert.match(blocked, /^default-src 'none';/);
    assert.doesNotMatch(blocked, /unsafe|connect-src|img-src/);
    await closeViewer(page, "field");
  });

  void test("the CUDA and the PTX open beside the source, at the cursor's line, and follow edits", async () => {
    await openAlone(page, "fade.slang");
    await goTo(page, "x = sqrt(-x);");
    await quickOpen(page, ">slanglens: Show CUDA");
    const cuda = page.locator(".monaco-editor[data-uri$='.cu']");
    await cuda.locator(".view-line", { hasText: "sqrt" }).first().waitFor();
    await cuda.locator(".view-overlays [class*='TextEditorDecorationType']").first().waitFor({ state: "attached" });
    await screenshot(page, "cuda");
    await quickOpen(page, ">slanglens: Show PTX");
    await page.locator(".monaco-editor[data-uri$='.ptx'] .view-line", { hasText: "sqrt" }).first().waitFor();
    await screenshot(page, "ptx");

    await page.keyboard.press("End");
    await page.keyboard.type(" x += rsqrt(x);");
    await page.locator(".monaco-editor[data-uri$='.ptx'] .view-line", { hasText: "rsqrt" }).first().waitFor();
    await quickOpen(page, ">File: Revert File");
  });

  void test("a long run shows progress, and can be cancelled", async () => {
    await openAlone(page, "spin.slang");
    await runLine(page, "@run spin");
    const progress = page.locator(".notification-toast", { hasText: "Running the kernel" });
    await progress.waitFor();
    await screenshot(page, "progress");
    await progress.getByRole("button", { name: "Cancel" }).click();
    await waitForResult(page, "stopped");
    await statusItem(page, "cpu").waitFor();
    assert.equal(await page.locator(".notification-toast .codicon-error").count(), 0);
  });

  void test("@run lines are tests", async () => {
    await quickOpen(page, ">Testing: Focus on Test Explorer View");
    const row = (label: string): Locator => page.locator(`.test-explorer .monaco-list-row[aria-label*="${label}"]`);
    for (const [file, outcome] of Object.entries({ "square.slang": "Passed", "fade.slang": "Failed" })) {
      await row(file).hover();
      await row(file).getByRole("button", { name: "Run Test" }).click();
      await row(`${file} (${outcome})`).waitFor();
    }
    await screenshot(page, "tests");
  });

  void test("an untrusted workspace is checked, and nothing in it can be run", async () => {
    page = await vscode.open("square.slang", { trusted: false });
    await statusItem(page, "running is off").waitFor();
    await typeAtEndOf(page, "uint i = globalIndex();", " i = input;");
    await page.locator(".squiggly-error").first().waitFor({ state: "attached" });
    assert.equal(await page.locator(".codelens-decoration a").count(), 0);
  });
});
