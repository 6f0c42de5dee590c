// Packs a VSIX with the server inside: node scripts/package.mts [--server EXECUTABLE] [--output VSIX]

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";
import { copyFile, rm } from "node:fs/promises";
import path from "node:path";
import { parseArgs } from "node:util";
import { bundledServer, packageTarget } from "../src/platform.mts";

const root = path.dirname(import.meta.dirname);
const built = process.env.SLANGLENS ?? path.join(root, "../build", path.basename(bundledServer));
const { server, output } = parseArgs({
  options: {
    server: { type: "string", default: built },
    output: { type: "string", default: path.join(root, "slanglens.vsix") },
  },
}).values;

await rm(path.join(root, "dist"), { recursive: true, force: true });
await build({
  entryPoints: [path.join(root, "src/extension.ts")],
  outdir: path.join(root, "dist"),
  bundle: true,
  minify: true,
  platform: "node",
  external: ["vscode"],
});
await build({
  entryPoints: [path.join(root, "webview/main.ts")],
  outdir: path.join(root, "dist/webview"),
  bundle: true,
  minify: true,
});
await copyFile(server, path.join(root, bundledServer));
await copyFile(path.join(root, "../LICENSE"), path.join(root, "LICENSE"));
await createVSIX({
  cwd: root,
  packagePath: path.resolve(output),
  target: packageTarget,
  dependencies: false,
  allowMissingRepository: true,
});
