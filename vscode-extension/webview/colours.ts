import { clamp } from "./dom.ts";
import type { Sample } from "./questions.ts";
import { Mark, type Summary } from "./tensor.ts";

/** Gives an element's colour as the four bytes of a pixel, red lowest. */
export type Painter = (index: number, x: number, y: number) => number;

const viridis = ["#440154", "#472d7b", "#3b528b", "#2c728e", "#21918c", "#28ae80", "#5ec962", "#addc30", "#fde725"];

/** A colour that the style sheet takes from the theme. */
function themed(name: string): string {
  return getComputedStyle(document.body).getPropertyValue(`--${name}`);
}

/** 256 pixels that pass evenly through some CSS colours. */
function ramp(stops: string[]): Uint32Array {
  const context = new OffscreenCanvas(256, 1).getContext("2d", { willReadFrequently: true });
  if (!context) {
    return new Uint32Array(256);
  }
  const gradient = context.createLinearGradient(0, 0, 256, 0);
  stops.forEach((stop, i) => {
    gradient.addColorStop(i / Math.max(1, stops.length - 1), stop);
  });
  context.fillStyle = gradient;
  context.fillRect(0, 0, 256, 1);
  return new Uint32Array(context.getImageData(0, 0, 256, 1).data.buffer);
}

export interface Scale {
  low: number;
  high: number;
  stops: string[];
}

/** Signed values get a scale that is neutral at zero. */
export function heatScale({ low, high }: Summary, isDifference: boolean): Scale {
  if (isDifference || (low < 0 && high > 0)) {
    const reach = Math.max(-low, high);
    return { low: -reach, high: reach, stops: ["negative", "zero", "positive"].map(themed) };
  }
  return { low, high, stops: viridis };
}

/** Images are taken to run from 0 to 1, or as integers to 255, unless the values are far from that. */
export function imageScale({ low, high, isReal }: Summary): Scale {
  const white = isReal || high <= 1 ? 1 : 255;
  const fits = low >= -0.1 * white && high <= 1.1 * white;
  return { ...(fits ? { low: 0, high: white } : { low, high }), stops: ["#000", "#fff"] };
}

function levels({ values }: Sample, { low, high }: Scale): (index: number) => number {
  const factor = 255 / (high - low);
  return high > low ? (index) => clamp(Math.round(((values[index] ?? 0) - low) * factor), 0, 255) : () => 128;
}

function withMarks(markOf: (index: number) => number, plain: (index: number) => number): Painter {
  const [nan = 0, infinite = 0, stripe = 0, gap = 0] = ["nan", "infinite", "stripe", "zero"].map(
    (name) => ramp([themed(name)])[0],
  );
  return (index, x, y) => {
    switch (markOf(index)) {
      case Mark.none:
        return plain(index);
      case Mark.unwritten:
        return (x + y) % 8 < 2 ? stripe : gap;
      case Mark.nan:
        return nan;
      default:
        return infinite;
    }
  };
}

export function scalePainter(sample: Sample, scale: Scale): Painter {
  const colours = ramp(scale.stops);
  const level = levels(sample, scale);
  return withMarks(
    (index) => sample.marks[index] ?? 0,
    (index) => colours[level(index)] ?? 0,
  );
}

export function channelPainter(sample: Sample, scale: Scale, channels: number): Painter {
  const level = levels(sample, scale);
  const offsets = Array.from({ length: channels }, (_, channel) => channel);
  return withMarks(
    (index) => offsets.reduce((mark, offset) => Math.max(mark, sample.marks[index + offset] ?? 0), 0),
    (index) =>
      level(index) | (level(index + 1) << 8) | (level(index + 2) << 16) | ((channels > 3 ? level(index + 3) : 255) << 24),
  );
}

/** Black or white, whichever can be read on a pixel. */
export function inkOn(pixel: number): string {
  return 0.3 * (pixel & 255) + 0.59 * ((pixel >> 8) & 255) + 0.11 * ((pixel >> 16) & 255) > 130 ? "#000" : "#fff";
}
