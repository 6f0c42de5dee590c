import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { forNotification, forTerminal } from "../src/text.mts";

const root = path.join(import.meta.dirname, "..");

void test("the user's text makes no link in a notification or a terminal", () => {
  assert.equal(forNotification("no [x](command:y)"), "no [x] (command:y)");
  assert.equal(forTerminal("\x1b]8;;x\x07\ta\x9b\n"), " ]8;;x \ta \r\n");
});

void test("nothing parses text as HTML, or lets Markdown run commands", () => {
  for (const folder of ["src", "webview"]) {
    for (const file of readdirSync(path.join(root, folder))) {
      const code = readFileSync(path.join(root, folder, file), "utf8");
      assert.doesNotMatch(code, /(inner|outer|Adjacent)HTML|supportHtml|enableCommandUris|isTrusted\s*[:=]/, file);
    }
  }
});
