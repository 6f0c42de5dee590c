// Packs a VSIX with the server inside: node scripts/package.mts [--server EXECUTABLE] [--output VSIX]

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";
import { copyFile, readdir, readFile, rm, writeFile } from "node:fs/promises";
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

/** The licence of each package that a bundle took code from. */
async function noticesFor(inputs: string[]): Promise<string[]> {
  const folders = new Set(inputs.flatMap((input) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  return Promise.all(
    [...folders].sort().map(async (folder) => {
      const licence = (await readdir(folder)).find((name) => /^licen[cs]e/i.test(name));
      if (!licence) throw new Error(`${folder} has no licence file`);
      return `==== ${path.basename(folder)} ====\n\n${await readFile(path.join(folder, licence), "utf8")}`;
    }),
  );
}

await rm(path.join(root, "dist"), { recursive: true, force: true });
const extension = await build({
  entryPoints: [path.join(root, "src/extension.ts")],
  outdir: path.join(root, "dist"),
  bundle: true,
  minify: true,
  metafile: true,
  platform: "node",
  external: ["vscode"],
});
const viewer = await build({
  entryPoints: [path.join(root, "webview/main.ts")],
  outdir: path.join(root, "dist/webview"),
  bundle: true,
  minify: true,
  metafile: true,
});
const notices = [
  await readFile(path.join(root, "../NOTICES"), "utf8"),
  "The extension holds the packages below.\n",
  ...(await noticesFor(Object.keys({ ...extension.metafile.inputs, ...viewer.metafile.inputs }))),
];
await writeFile(path.join(root, "dist/NOTICES"), notices.join("\n"));
await copyFile(server, path.join(root, bundledServer));
await copyFile(path.join(root, "../LICENSE"), path.join(root, "LICENSE"));
await createVSIX({
  cwd: root,
  packagePath: path.resolve(output),
  target: packageTarget,
  dependencies: false,
  allowMissingRepository: true,
});
