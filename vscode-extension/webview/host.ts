// The page's side of its talk with the extension.

import { sources, type Announcement, type FromPage, type Source, type ToPage } from "./message.ts";
import type { RemoteTensor } from "./questions.ts";

declare function acquireVsCodeApi(): { postMessage(message: FromPage): void };

export type Tensors = Partial<Record<Source, RemoteTensor>>;

const extension = acquireVsCodeApi();
const waiting = new Map<number, (answer: never) => void>();
let asked = 0;

function tensorsOf({ summaries }: Announcement): Tensors {
  const tensors: Tensors = {};
  for (const source of sources) {
    const summary = summaries[source];
    tensors[source] = summary && {
      ...summary,
      ask: (kind, details) =>
        new Promise((resolve) => {
          waiting.set(++asked, resolve);
          extension.postMessage({ id: asked, source, kind, details });
        }),
    };
  }
  return tensors;
}

/** Calls back with the tensors of the latest run, now and after each later one. */
export function onTensors(receive: (name: string, tensors: Tensors) => void): void {
  window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
    if ("id" in data) {
      waiting.get(data.id)?.(data.answer as never);
      waiting.delete(data.id);
    } else {
      receive(data.name, tensorsOf(data));
    }
  });
  extension.postMessage("ready");
}
