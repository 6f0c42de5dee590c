// What the page may ask about a tensor. The extension answers, so that only what fits the screen travels to the page:
// in a remote window or a browser, that is over the network.

import { indexAt, type Plane } from "./plane.ts";
import { elementText, Mark, type Summary, type Tensor } from "./tensor.ts";

/** The first row or column of some, and the one after the last. */
export type Span = [number, number];

export interface Grid {
  plane: Plane;
  rows: Span[];
  columns: Span[];
  /** From an element to each of the channels that share its cell. */
  channels: number[];
  /** Whether a block shows the largest of its elements, so that one wrong value among millions is seen. */
  showsPeaks: boolean;
  hasLabels: boolean;
}

/** One cell for each row and column of a grid, with its channels side by side. */
export interface Sample {
  values: Float32Array | Float64Array;
  marks: Uint8Array;
  labels: string[];
}

/** The element that stands for a block of them. */
function mostTelling({ marks, values }: Tensor, { plane, channels, showsPeaks }: Grid, first: number, rows: number, columns: number): number {
  let best = first;
  let bestMark = 0;
  let peak = 0;
  for (const channel of channels) {
    for (let row = 0; row < rows; row++) {
      let index = first + row * plane.rowStride;
      for (let column = 0; column < columns; column++, index += plane.columnStride) {
        const mark = marks[index + channel] ?? 0;
        const size = showsPeaks ? Math.abs(values[index + channel] ?? 0) : 0;
        if (mark > bestMark || (bestMark === 0 && size > peak)) {
          best = index;
          bestMark = mark;
          peak = size;
        }
      }
    }
  }
  return best;
}

function sample(tensor: Tensor, grid: Grid): Sample {
  const length = grid.rows.length * grid.columns.length * grid.channels.length;
  const values = new (tensor.exact instanceof Float32Array ? Float32Array : Float64Array)(length);
  const marks = new Uint8Array(length);
  const labels = [];
  const searches = grid.showsPeaks || tensor.counts[Mark.none] !== tensor.values.length;
  let at = 0;
  for (const [top, bottom] of grid.rows) {
    for (const [left, right] of grid.columns) {
      const first = indexAt(grid.plane, top, left);
      const index = searches ? mostTelling(tensor, grid, first, bottom - top, right - left) : first;
      if (grid.hasLabels) {
        labels.push(index < tensor.values.length && tensor.marks[index] !== Mark.unwritten ? elementText(tensor, index, 3) : "");
      }
      for (const channel of grid.channels) {
        values[at] = tensor.values[index + channel] ?? 0;
        marks[at++] = tensor.marks[index + channel] ?? 0;
      }
    }
  }
  return { values, marks, labels };
}

function elements(tensor: Tensor, { indices, digits }: { indices: number[]; digits?: number }): { text: string; mark: number }[] {
  return indices.map((index) => ({
    text: index < tensor.values.length ? elementText(tensor, index, digits) : "",
    mark: tensor.marks[index] ?? Mark.none,
  }));
}

/** How many unmarked elements lie in each of `last + 1` bins from the least value on. */
function bins({ values, marks, low }: Tensor, { width, last }: { width: number; last: number }): Uint32Array {
  const counts = new Uint32Array(last + 1);
  for (let i = 0; i < values.length; i++) {
    if (!marks[i]) {
      const bin = last && Math.min(last, Math.floor(((values[i] ?? 0) - low) / width));
      counts[bin] = (counts[bin] ?? 0) + 1;
    }
  }
  return counts;
}

export const questions = { sample, elements, bins };
export type Questions = typeof questions;

/** A tensor as the page has it. */
export interface RemoteTensor extends Summary {
  ask<Kind extends keyof Questions>(kind: Kind, details: Parameters<Questions[Kind]>[1]): Promise<ReturnType<Questions[Kind]>>;
}
