import { element, type View } from "./dom.ts";
import type { RemoteTensor } from "./questions.ts";
import { rounded } from "./tensor.ts";

const mostBins = 64;

/** The unmarked elements of the whole tensor. Integers get bins of a whole number of values. */
export function histogram(tensor: RemoteTensor, describe: (text: string) => void): View {
  const root = element("div", { className: "histogram" });
  void fill(root, tensor, describe);
  return { root, draw: () => undefined };
}

async function fill(root: HTMLElement, tensor: RemoteTensor, describe: (text: string) => void): Promise<void> {
  const { low, high, isReal } = tensor;
  const width = isReal ? (high - low) / mostBins : Math.ceil((high - low + 1) / mostBins);
  const last = high === low ? 0 : isReal ? mostBins - 1 : Math.floor((high - low) / width);
  const bins = await tensor.ask("bins", { width, last });
  const tallest = Math.max(1, ...bins);
  const bars = [...bins].map((count, bin) => {
    const from = low + bin * width;
    const to = from + width - (isReal ? 0 : 1);
    const text = `${rounded(from)}${to > from ? ` to ${rounded(to)}` : ""}: ${count.toLocaleString("en")}`;
    const bar = element("div");
    bar.style.height = count ? `max(2px, ${(100 * count) / tallest}%)` : "0";
    const onpointerenter = (): void => {
      describe(text);
    };
    return element("div", { className: "bin", ariaLabel: text, onpointerenter }, bar);
  });
  const ticks = last ? [low, (low + high) / 2, high] : [low];
  root.append(
    element("div", {}, tallest.toLocaleString("en")),
    element("div", { className: "bins" }, ...bars),
    element("div", { className: "ticks" }, ...ticks.map((tick) => element("span", {}, rounded(tick)))),
  );
}
