// The server's commands, as docs/editors.md describes them. Lines count from 0.

import type { CancellationToken } from "vscode";
import type { Range } from "vscode-languageclient";

export type Triple = [number, number, number];

export interface Thread {
  block: Triple;
  thread: Triple;
}

export interface TensorFiles {
  name: string;
  type: string;
  statistics: string;
  path: string;
  unwrittenPath?: string;
  expectedPath?: string;
}

export interface Run {
  /** Empty if nothing ran. */
  device: string;
  /** The whole report, as a terminal would show it. */
  text: string;
  passed: boolean;
  cancelled: boolean;
  milliseconds: number;
  findings: { uri: string; range: Range; severity: number; message: string }[];
  /** These three are absent if no kernel ran. */
  grid?: Triple;
  block?: Triple;
  thread?: Thread;
  tensors: TensorFiles[];
}

export interface GeneratedCode {
  code: string;
  /** For each line of the code, the line of the source that it came from, or -1. */
  lines: number[];
}

interface Answers {
  run: Run | null;
  lastRun: Run | null;
  emit: GeneratedCode;
  listRuns: { line: number; name: string; launch: string }[];
}

/** Sends the command `slanglens.NAME`. */
export type Ask = <Name extends keyof Answers>(
  name: Name,
  argument: { uri: string; line?: number; target?: string },
  token?: CancellationToken,
) => Promise<Answers[Name]>;
