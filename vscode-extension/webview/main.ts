// The tensor viewer's page.

import { channelPainter, heatScale, imageScale, scalePainter, type Scale } from "./colours.ts";
import { element, type View } from "./dom.ts";
import { histogram } from "./histogram.ts";
import type { TensorMessage } from "./message.ts";
import { Picture, wholePicture } from "./picture.ts";
import { channelAxis, cut, firstSlice, hiddenAxes } from "./plane.ts";
import "./style.css";
import { markClasses, Table } from "./table.ts";
import { analyse, elementText, Mark, positionOf, readNpy, rounded, strideOf, subtract, type Tensor } from "./tensor.ts";

declare function acquireVsCodeApi(): { postMessage(message: "ready"): void };

const modes = ["Heat map", "Image", "Histogram", "Table"] as const;
const sources = ["Result", "Expected", "Difference"] as const;

const page = {
  title: element("header"),
  choices: element("nav"),
  axes: element("nav"),
  stage: element("main", {}, "Loading…"),
  readout: element("output"),
  legend: element("div", { className: "legend" }),
};

let tensors: Partial<Record<(typeof sources)[number], Tensor>> = {};
let name = "";
let mode: (typeof modes)[number] = "Heat map";
let source: (typeof sources)[number] = "Result";
let slice = firstSlice([]);
let camera = wholePicture();
let view: View | undefined;

/** A new result of the same shape is shown as the last one was. */
function receive(message: TensorMessage): void {
  const unwritten = message.unwritten && readNpy(message.unwritten).data;
  const result = analyse(readNpy(message.values), unwritten);
  if (String(result.shape) !== String(tensors.Result?.shape)) {
    slice = firstSlice(result.shape);
    camera = wholePicture();
  }
  name = message.name;
  tensors = { Result: result };
  const expected = message.expected && analyse(readNpy(message.expected));
  if (expected?.values.length === result.values.length) {
    tensors.Expected = { ...expected, shape: result.shape };
    tensors.Difference = subtract(result, expected, unwritten);
  } else {
    source = "Result";
  }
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

function colourAxis({ shape }: Tensor): number | undefined {
  return mode === "Image" ? channelAxis(shape, slice) : undefined;
}

function axisControls(tensor: Tensor): HTMLElement[] {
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

function axisChooser({ shape }: Tensor, label: string, own: "rowAxis" | "columnAxis", other: typeof own): HTMLElement {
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

function showView(tensor: Tensor): void {
  page.readout.textContent = "";
  page.legend.replaceChildren(...markKeys(tensor));
  if (tensor.values.length === 0) {
    view = undefined;
  } else if (mode === "Histogram") {
    view = histogram(tensor, (text) => (page.readout.textContent = text));
  } else if (mode === "Table") {
    view = new Table(tensor, cut(tensor.shape, slice, 10), (index) => {
      readOut(tensor, index, [0]);
    });
  } else {
    view = picture(tensor);
  }
  page.stage.replaceChildren(view?.root ?? "This tensor has no elements.");
  view?.draw();
}

function picture(tensor: Tensor): View {
  const { shape, values } = tensor;
  const axis = colourAxis(tensor);
  const channels = axis === undefined ? [0] : Array.from({ length: shape[axis] ?? 0 }, (_, i) => i * strideOf(shape, axis));
  const showsPeaks = source === "Difference";
  const scale = mode === "Image" ? imageScale(tensor) : heatScale(tensor, showsPeaks);
  const paint = axis === undefined ? scalePainter(tensor, scale) : channelPainter(tensor, scale, channels);
  const plane = cut(shape, slice, Math.max(8, 2 ** Math.ceil(Math.log2(values.length) / 2)), axis);
  page.legend.append(scaleKey(scale));
  return new Picture({ tensor, plane, paint, channels, showsPeaks, hasLabels: mode === "Heat map" }, camera, (index) => {
    readOut(tensor, index, channels);
  });
}

function markKeys({ counts }: Tensor): HTMLElement[] {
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

function readOut(shown: Tensor, index: number | undefined, channels: number[]): void {
  const { Result: result = shown, Expected: expected, Difference: difference } = tensors;
  if (index === undefined) {
    page.readout.textContent = "";
    return;
  }
  const text = (tensor: Tensor): string => channels.map((offset) => elementText(tensor, index + offset)).join(", ");
  const position = positionOf(shown.shape, index).map((at, axis) => (axis === colourAxis(shown) ? ":" : at));
  const comparison = expected && difference ? `; expected ${text(expected)}; difference ${text(difference)}` : "";
  page.readout.textContent = `[${position.join(", ")}] = ${text(result)}${comparison}`;
}

document.body.append(page.title, page.choices, page.axes, page.stage, element("footer", {}, page.readout, page.legend));
new ResizeObserver(() => view?.draw()).observe(page.stage);
// VS Code writes the theme's colours into this attribute.
new MutationObserver(showAll).observe(document.documentElement, { attributeFilter: ["style"] });
window.addEventListener("message", ({ data }: MessageEvent<TensorMessage>) => {
  try {
    receive(data);
  } catch (error) {
    page.stage.replaceChildren(`This tensor cannot be shown: ${String(error)}`);
  }
});
acquireVsCodeApi().postMessage("ready");
