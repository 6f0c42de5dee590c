// The tensor viewer's page.

import { channelPainter, heatScale, imageScale, scalePainter, type Painter, type Scale } from "./colours.ts";
import { element, oneAtATime, type View } from "./dom.ts";
import { histogram } from "./histogram.ts";
import { onTensors, type Tensors } from "./host.ts";
import { sources, type Source } from "./message.ts";
import { Picture, wholePicture } from "./picture.ts";
import { channelAxis, cut, firstSlice, hiddenAxes } from "./plane.ts";
import type { RemoteTensor, Sample } from "./questions.ts";
import "./style.css";
import { markClasses, Table } from "./table.ts";
import { Mark, positionOf, rounded, sizeOf, strideOf } from "./tensor.ts";

const modes = ["Heat map", "Image", "Histogram", "Table"] as const;

const page = {
  title: element("header"),
  choices: element("nav"),
  axes: element("nav"),
  stage: element("main", {}, "Loading…"),
  readout: element("output"),
  legend: element("div", { className: "legend" }),
};

let tensors: Tensors = {};
let name = "";
let mode: (typeof modes)[number] = "Heat map";
let source: Source = "Result";
let slice = firstSlice([]);
let camera = wholePicture();
let view: View | undefined;
/** The element under the pointer, and the way from it to each channel of its cell. */
let pointed: { index: number; channels: number[] } | undefined;

/** A new result of the same shape is shown as the last one was. */
function receive(newName: string, latest: Tensors): void {
  const shape = latest.Result?.shape ?? [];
  if (String(shape) !== String(tensors.Result?.shape)) {
    slice = firstSlice(shape);
    camera = wholePicture();
  }
  name = newName;
  tensors = latest;
  source = tensors[source] ? source : "Result";
  page.choices.replaceChildren(
    choices(modes, mode, (chosen) => (mode = chosen)),
    tensors.Expected ? choices(sources, source, (chosen) => (source = chosen)) : "",
  );
  showAll();
}

function choices<Label extends string>(labels: readonly Label[], current: Label, choose: (label: Label) => void): HTMLElement {
  const buttons = labels.map((label) => {
    const button = element("button", { ariaPressed: String(label === current) }, label);
    button.onclick = () => {
      buttons.forEach((other) => (other.ariaPressed = String(other === button)));
      choose(label);
      showAll();
    };
    return button;
  });
  return element("div", { className: "choices", role: "group" }, ...buttons);
}

function showAll(): void {
  const tensor = tensors[source];
  if (tensor) {
    const { shape, low, high, mean, counts } = tensor;
    const range = counts[Mark.none] ? `${rounded(low)} to ${rounded(high)}, mean ${rounded(mean)}` : "";
    page.title.replaceChildren(...[name, `[${shape.join(", ")}]`, range].map((text) => element("span", {}, text)));
    page.axes.replaceChildren(...(shape.length > 1 && mode !== "Histogram" ? axisControls(tensor) : []));
    showView(tensor);
  }
}

function colourAxis({ shape }: RemoteTensor): number | undefined {
  return mode === "Image" ? channelAxis(shape, slice) : undefined;
}

function axisControls(tensor: RemoteTensor): HTMLElement[] {
  const sliders = hiddenAxes(tensor.shape, slice)
    .filter((axis) => axis !== colourAxis(tensor))
    .map((axis) => {
      const value = String(slice.position[axis]);
      const slider = element("input", { type: "range", max: String((tensor.shape[axis] ?? 1) - 1), value });
      const shown = element("span", { className: "index" }, value);
      slider.oninput = () => {
        slice.position[axis] = slider.valueAsNumber;
        shown.textContent = slider.value;
        showView(tensor);
      };
      return element("label", {}, `axis ${axis}`, slider, shown);
    });
  return [axisChooser(tensor, "rows", "rowAxis", "columnAxis"), axisChooser(tensor, "columns", "columnAxis", "rowAxis"), ...sliders];
}

function axisChooser({ shape }: RemoteTensor, label: string, own: "rowAxis" | "columnAxis", other: typeof own): HTMLElement {
  const options = shape.map((size, axis) => element("option", { selected: axis === slice[own] }, `axis ${axis} (${size})`));
  const select = element("select", {}, ...options);
  select.onchange = () => {
    if (select.selectedIndex === slice[other]) {
      slice[other] = slice[own];
    }
    slice[own] = select.selectedIndex;
    camera = wholePicture();
    showAll();
  };
  return element("label", {}, label, select);
}

function showView(tensor: RemoteTensor): void {
  pointAt(undefined, []);
  page.legend.replaceChildren(...markKeys(tensor));
  if (sizeOf(tensor) === 0) {
    view = undefined;
  } else if (mode === "Histogram") {
    view = histogram(tensor, (text) => (page.readout.textContent = text));
  } else if (mode === "Table") {
    view = new Table(tensor, cut(tensor.shape, slice, 10), (index) => {
      pointAt(index, [0]);
    });
  } else {
    view = picture(tensor);
  }
  page.stage.replaceChildren(view?.root ?? "This tensor has no elements.");
  view?.draw();
}

function picture(tensor: RemoteTensor): View {
  const { shape } = tensor;
  const axis = colourAxis(tensor);
  const channels = axis === undefined ? [0] : Array.from({ length: shape[axis] ?? 0 }, (_, i) => i * strideOf(shape, axis));
  const showsPeaks = source === "Difference";
  const scale = mode === "Image" ? imageScale(tensor) : heatScale(tensor, showsPeaks);
  const painterOf = (sample: Sample): Painter =>
    axis === undefined ? scalePainter(sample, scale) : channelPainter(sample, scale, channels.length);
  const plane = cut(shape, slice, Math.max(8, 2 ** Math.ceil(Math.log2(sizeOf(tensor)) / 2)), axis);
  page.legend.append(scaleKey(scale));
  return new Picture({ tensor, plane, painterOf, channels, showsPeaks, hasLabels: mode === "Heat map" }, camera, (index) => {
    pointAt(index, channels);
  });
}

function markKeys({ counts }: RemoteTensor): HTMLElement[] {
  return (["NaN", "infinite", "unwritten"] as const).flatMap((label) => {
    const className = label.toLowerCase();
    const count = counts[markClasses.indexOf(className)];
    return count ? [element("span", {}, element("i", { className }), `${count.toLocaleString("en")} ${label}`)] : [];
  });
}

function scaleKey({ low, high, stops }: Scale): HTMLElement {
  const ramp = element("i", { className: "ramp" });
  ramp.style.background = `linear-gradient(to right, ${stops.join()})`;
  return element("span", {}, rounded(low, 3), ramp, rounded(high, 3));
}

function pointAt(index: number | undefined, channels: number[]): void {
  pointed = index === undefined ? undefined : { index, channels };
  if (pointed) {
    readOut();
  } else {
    page.readout.textContent = "";
  }
}

const readOut = oneAtATime(async () => {
  const [cell, result] = [pointed, tensors.Result];
  if (!cell || !result) {
    return;
  }
  const indices = cell.channels.map((offset) => cell.index + offset);
  const [value, expected, difference] = await Promise.all(
    sources.map(async (from) => (await tensors[from]?.ask("elements", { indices }))?.map(({ text }) => text).join(", ")),
  );
  const position = positionOf(result.shape, cell.index).map((at, axis) => (axis === colourAxis(result) ? ":" : at));
  const comparison = expected && difference ? `; expected ${expected}; difference ${difference}` : "";
  if (pointed) {
    page.readout.textContent = `[${position.join(", ")}] = ${value ?? ""}${comparison}`;
  }
});

document.body.append(page.title, page.choices, page.axes, page.stage, element("footer", {}, page.readout, page.legend));
new ResizeObserver(() => view?.draw()).observe(page.stage);
// VS Code writes the theme's colours into this attribute.
new MutationObserver(showAll).observe(document.documentElement, { attributeFilter: ["style"] });
onTensors(receive);
