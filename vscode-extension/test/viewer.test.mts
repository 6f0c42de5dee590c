import assert from "node:assert/strict";
import { test } from "node:test";
import { channelAxis, cut, firstSlice, indexAt } from "../webview/plane.ts";
import { questions, type Span } from "../webview/questions.ts";
import { analyse, elementText, positionOf, subtract, type Tensor } from "../webview/tensor.ts";

function floats(...values: number[]): Tensor {
  return analyse({ shape: [values.length], data: Float32Array.from(values) });
}

void test("marked elements are counted, and left out of the range", () => {
  const tensor = analyse({ shape: [5], data: Float32Array.of(1, NaN, -Infinity, 99, 3) }, [0, 0, 0, 1, 0]);
  assert.deepEqual([tensor.low, tensor.high, tensor.mean], [1, 3, 2]);
  assert.deepEqual([...tensor.counts], [2, 1, 1, 1]);
  assert.deepEqual(
    [1, 2, 3].map((index) => elementText(tensor, index)),
    ["NaN", "-inf", "unwritten"],
  );
});

void test("an element is shown with the digits that it has", () => {
  assert.equal(elementText(floats(0.1), 0), "0.1");
  assert.equal(elementText(floats(1 + 2 ** -23), 0), "1.0000001");
  assert.equal(elementText(analyse({ shape: [], data: BigInt64Array.of(2n ** 62n + 1n) }), 0), "4611686018427387905");
  assert.equal(elementText(analyse({ shape: [1], data: [true] }), 0), "true");
});

void test("an expected NaN or infinity is no difference, and large integers differ exactly", () => {
  const difference = subtract(floats(NaN, Infinity, 3, NaN), floats(NaN, Infinity, 1, 1));
  assert.deepEqual(Array.from(difference.values), [0, 0, 2, NaN]);
  const large = (value: bigint): Tensor => analyse({ shape: [1], data: BigUint64Array.of(2n ** 63n + value) });
  assert.equal(subtract(large(0n), large(1n)).values[0], -1);
});

void test("a slice leads to the right elements", () => {
  const shape = [2, 5, 6, 7];
  const plane = cut(shape, { rowAxis: 3, columnAxis: 1, position: [1, 9, 4, 9] }, 10);
  assert.deepEqual([plane.rows, plane.columns], [7, 5]);
  assert.deepEqual(positionOf(shape, indexAt(plane, 6, 2)), [1, 2, 4, 6]);
  const wrapped = cut([25], firstSlice([25]), 10);
  assert.deepEqual([wrapped.rows, indexAt(wrapped, 2, 4)], [3, 24]);
});

void test("an image's channels may come last or first", () => {
  assert.equal(channelAxis([32, 32, 3], firstSlice([32, 32, 3])), 2);
  assert.equal(channelAxis([8, 4, 32, 32], firstSlice([8, 4, 32, 32])), 1);
  assert.equal(channelAxis([8, 32, 32], firstSlice([8, 32, 32])), undefined);
});

void test("a sample has one element for each block: a marked one, or of a difference the largest", () => {
  const shape = [4, 4];
  const data = Float32Array.of(1, 2, 3, 4, 5, -9, 7, NaN, 0, 0, 0, 0, 0, 0, 0, 8);
  const halves: Span[] = [[0, 2], [2, 4]];
  const grid = { plane: cut(shape, firstSlice(shape), 10), rows: halves, columns: halves, channels: [0], hasLabels: true };
  const labels = (showsPeaks: boolean): string[] => questions.sample(analyse({ shape, data }), { ...grid, showsPeaks }).labels;
  assert.deepEqual(labels(false), ["1", "NaN", "0", "0"]);
  assert.deepEqual(labels(true), ["-9", "NaN", "0", "8"]);
});
