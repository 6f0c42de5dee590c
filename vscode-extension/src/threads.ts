import * as vscode from "vscode";
import type { Ask, Thread, Triple } from "./protocol.ts";

/** Without the trailing dimensions that have one thread or block. */
function coordinates(position: Triple, size: Triple): string {
  return position.slice(0, Math.max(0, size.findLastIndex((count) => count > 1)) + 1).join(",");
}

export function describeThread({ thread, block }: Thread, blockSize: Triple, grid: Triple): string {
  return `thread ${coordinates(thread, blockSize)} of block ${coordinates(block, grid)}`;
}

function map(triple: Triple, change: (value: number, axis: 0 | 1 | 2) => number): Triple {
  return [change(triple[0], 0), change(triple[1], 1), change(triple[2], 2)];
}

function parseWithin(text: string, size: Triple): Triple | undefined {
  const [x = 0, y = 0, z = 0] = text.split(",").map(Number);
  const isValid = /^\s*\d+\s*(,\s*\d+\s*){0,2}$/.test(text) && x < size[0] && y < size[1] && z < size[2];
  return isValid ? [x, y, z] : undefined;
}

/** Reads "thread 3,1 of block 2", or an index in the whole grid such as "70". */
function parseThread(text: string, blockSize: Triple, grid: Triple): Thread | undefined {
  const [, threadText = "", blockText] = /^\s*(?:thread)?([\d,\s]+)(?:(?:of\s*)?block([\d,\s]+))?$/.exec(text) ?? [];
  if (blockText !== undefined) {
    const [thread, block] = [parseWithin(threadText, blockSize), parseWithin(blockText, grid)];
    return thread && block && { thread, block };
  }
  const index = parseWithin(
    threadText,
    map(grid, (count, axis) => count * blockSize[axis]),
  );
  return (
    index && {
      thread: map(index, (at, axis) => at % blockSize[axis]),
      block: map(index, (at, axis) => Math.floor(at / blockSize[axis])),
    }
  );
}

/** Asks for a thread, and runs the document's latest launch again to show its values. */
export async function pickThread(ask: Ask, uri: string): Promise<void> {
  const { grid, block, thread } = (await ask("lastRun", { uri })) ?? {};
  if (!grid || !block || !thread) {
    void vscode.window.showInformationMessage("Run a kernel first, then pick one of its threads.");
    return;
  }
  const last = { thread: map(block, (count) => count - 1), block: map(grid, (count) => count - 1) };
  const whole = map(grid, (count, axis) => count * block[axis]);
  const lastIndex = coordinates(
    map(whole, (count) => count - 1),
    whole,
  );
  const help = `Give an index in the whole grid up to ${lastIndex}, or a thread up to "${describeThread(last, block, grid)}"`;
  const answer = await vscode.window.showInputBox({
    title: "Show the values of a thread",
    value: describeThread(thread, block, grid),
    prompt: help,
    validateInput: (text) => (parseThread(text, block, grid) ? undefined : help),
  });
  if (answer !== undefined) {
    await vscode.commands.executeCommand("slanglens.runAgain", { uri, thread: parseThread(answer, block, grid) });
  }
}
