import { parse } from "npyjs";

/** What sets an element apart. Where one pixel stands for many elements, the greatest mark among them shows. */
export const Mark = { none: 0, infinite: 1, unwritten: 2, nan: 3 } as const;

type Element = number | bigint | boolean;

/** All that the page knows of a tensor without asking. */
export interface Summary {
  shape: number[];
  isReal: boolean;
  /** How many elements have each mark. */
  counts: Uint32Array;
  /** Of the unmarked elements. */
  low: number;
  high: number;
  mean: number;
}

/** In row-major order. */
export interface Tensor extends Summary {
  /** As stored: 64-bit integers lose digits in `values`. */
  exact: ArrayLike<Element>;
  values: ArrayLike<number>;
  marks: Uint8Array;
}

export function sizeOf({ shape }: Summary): number {
  return strideOf(shape, -1);
}

export interface Elements {
  shape: number[];
  data: ArrayLike<Element>;
}

export function readNpy(file: ArrayBuffer): Elements {
  const { shape, data } = parse(file);
  return { shape, data: data as unknown as ArrayLike<Element> };
}

export function analyse({ shape, data }: Elements, unwritten?: ArrayLike<Element>): Tensor {
  const values = typeof data[0] === "number" ? (data as ArrayLike<number>) : Float64Array.from(data, Number);
  const marks = new Uint8Array(values.length);
  const counts = new Uint32Array(4);
  let [low, high, sum] = [Infinity, -Infinity, 0];
  for (let i = 0; i < values.length; i++) {
    const value = values[i] ?? 0;
    if (unwritten?.[i] || !Number.isFinite(value)) {
      const mark = unwritten?.[i] ? Mark.unwritten : Number.isNaN(value) ? Mark.nan : Mark.infinite;
      marks[i] = mark;
      counts[mark] = (counts[mark] ?? 0) + 1;
    } else {
      if (value < low) low = value;
      if (value > high) high = value;
      sum += value;
    }
  }
  const plain = values.length - counts.reduce((a, b) => a + b);
  counts[Mark.none] = plain;
  const isReal = data instanceof Float32Array || data instanceof Float64Array;
  const range = plain ? { low, high, mean: sum / plain } : { low: 0, high: 0, mean: 0 };
  return { shape, exact: data, values, isReal, marks, counts, ...range };
}

/** A NaN or an infinity where one is expected is no difference. */
export function subtract(actual: Tensor, expected: Tensor, unwritten?: ArrayLike<Element>): Tensor {
  const data = new (actual.exact instanceof Float32Array ? Float32Array : Float64Array)(actual.values.length);
  for (let i = 0; i < data.length; i++) {
    const a = actual.exact[i] ?? 0;
    const b = expected.exact[i] ?? 0;
    if (!Object.is(a, b)) {
      data[i] = typeof a === "bigint" && typeof b === "bigint" ? Number(a - b) : Number(a) - Number(b);
    }
  }
  return { ...analyse({ shape: actual.shape, data }, unwritten), isReal: actual.isReal || expected.isReal };
}

export function rounded(value: number, digits = 5): string {
  return Number.isInteger(value) && Math.abs(value) < 1e7 ? String(value) : compact(Number(value.toPrecision(digits)));
}

function compact(value: number): string {
  const size = Math.abs(value);
  const text = size !== 0 && (size >= 1e7 || size < 1e-4) ? value.toExponential() : String(value);
  return text.replace("Infinity", "inf");
}

/** With no `digits`, the shortest text that gives the element back. */
export function elementText(tensor: Tensor, index: number, digits?: number): string {
  if (tensor.marks[index] === Mark.unwritten) {
    return digits ? "–" : "unwritten";
  }
  const value = tensor.exact[index];
  if (typeof value !== "number" || !tensor.isReal) {
    return String(value);
  }
  if (digits) {
    return rounded(value, digits);
  }
  for (let kept = 1; tensor.exact instanceof Float32Array && kept <= 9; kept++) {
    const shorter = Number(value.toPrecision(kept));
    if (Math.fround(shorter) === value) {
      return compact(shorter);
    }
  }
  return compact(value);
}

export function strideOf(shape: number[], axis: number): number {
  return shape.slice(axis + 1).reduce((a, b) => a * b, 1);
}

export function positionOf(shape: number[], index: number): number[] {
  return shape.map((size, axis) => Math.floor(index / strideOf(shape, axis)) % size);
}
