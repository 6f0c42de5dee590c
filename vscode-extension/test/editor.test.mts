import assert from "node:assert/strict";
import { after, before, suite, test } from "node:test";
import type { Locator, Page } from "playwright-core";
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

async function typeAtEndOf(page: Page, lineText: string, typed: string): Promise<void> {
  await line(page, lineText).click({ position: { x: 5, y: 5 } });
  await page.keyboard.press("End");
  await page.keyboard.type(typed);
}

async function erase(page: Page, count: number): Promise<void> {
  for (let i = 0; i < count; i++) {
    await page.keyboard.press("Backspace");
  }
}

// CI must have a browser. Elsewhere its absence should not fail the other tests.
const skip = !browserPath && !process.env.CI && "needs Chromium: install it, or set CHROMIUM to its path";

void suite("in VS Code", { skip }, () => {
  const vscode = new Installation();
  before(() => {
    vscode.install();
  });
  after(() => vscode.remove());

  void test("an error is underlined and mended, and Run shows the values", async () => {
    const page = await vscode.open("square.slang", { trusted: true });
    const lenses = page.locator(".codelens-decoration a", { hasText: "Run" });
    const squiggle = page.locator(".squiggly-error");
    await lenses.first().waitFor();
    await statusItem(page, "cpu").waitFor();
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

    if (process.env.SLANGLENS_SCREENSHOT) {
      await page.keyboard.press("Control+s");
      await page.keyboard.press("Control+b");
      await page.mouse.move(900, 620);
      await page.waitForTimeout(3000);
      await page.screenshot({ path: process.env.SLANGLENS_SCREENSHOT });
    }

    await typeAtEndOf(page, "uint i = globalIndex();", " i++;");
    await waitForResult(page, "(stale) output = [0, 1, 4");
  });

  void test("an untrusted workspace is checked, and nothing in it can be run", async () => {
    const page = await vscode.open("square.slang", { trusted: false });
    await statusItem(page, "running is off").waitFor();
    await typeAtEndOf(page, "uint i = globalIndex();", " i = input;");
    await page.locator(".squiggly-error").first().waitFor({ state: "attached" });
    assert.equal(await page.locator(".codelens-decoration a").count(), 0);
  });
});
