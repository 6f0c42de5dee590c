import { strideOf } from "./tensor.ts";

/** Which axes are shown, and where the others are cut. */
export interface Slice {
  rowAxis: number;
  columnAxis: number;
  /** An index for every axis. Those of the axes shown are ignored. */
  position: number[];
}

/** Two dimensions of a tensor. A tensor of one dimension is wrapped into rows, of which the last may be short. */
export interface Plane {
  offset: number;
  rows: number;
  columns: number;
  rowStride: number;
  columnStride: number;
  /** What a row's number is multiplied by to give its label. */
  rowStep: number;
}

function isChannels(size = 0): boolean {
  return size === 3 || size === 4;
}

/** The last two axes, unless the last looks like the channels of an image. */
export function firstSlice(shape: number[]): Slice {
  const hasChannels = shape.length > 2 && (shape.at(-1) ?? 0) <= 4 && (shape.at(-3) ?? 0) > 4;
  const columnAxis = shape.length - (hasChannels ? 2 : 1);
  return { rowAxis: columnAxis - 1, columnAxis, position: shape.map(() => 0) };
}

export function hiddenAxes(shape: number[], { rowAxis, columnAxis }: Slice): number[] {
  return [...shape.keys()].filter((axis) => axis !== rowAxis && axis !== columnAxis);
}

/** The axis that holds red, green, blue and perhaps alpha. */
export function channelAxis(shape: number[], slice: Slice): number | undefined {
  return hiddenAxes(shape, slice).findLast((axis) => isChannels(shape[axis]));
}

export function cut(shape: number[], slice: Slice, wrapAt: number, keptWhole?: number): Plane {
  if (shape.length < 2) {
    const length = shape[0] ?? 1;
    const columns = Math.min(length, wrapAt);
    return { offset: 0, rows: Math.ceil(length / columns), columns, rowStride: columns, columnStride: 1, rowStep: columns };
  }
  const offset = hiddenAxes(shape, slice)
    .filter((axis) => axis !== keptWhole)
    .reduce((sum, axis) => sum + (slice.position[axis] ?? 0) * strideOf(shape, axis), 0);
  return {
    offset,
    rows: shape[slice.rowAxis] ?? 0,
    columns: shape[slice.columnAxis] ?? 0,
    rowStride: strideOf(shape, slice.rowAxis),
    columnStride: strideOf(shape, slice.columnAxis),
    rowStep: 1,
  };
}

export function indexAt(plane: Plane, row: number, column: number): number {
  return plane.offset + row * plane.rowStride + column * plane.columnStride;
}
