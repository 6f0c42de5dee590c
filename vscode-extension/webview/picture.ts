import { inkOn, type Painter } from "./colours.ts";
import { clamp, element, oneAtATime, type View } from "./dom.ts";
import { indexAt, type Plane } from "./plane.ts";
import type { RemoteTensor, Sample, Span } from "./questions.ts";
import { sizeOf } from "./tensor.ts";

const largestCell = 96;
const smallestLabelledCell = 44;
/** A few marked or far-off elements are drawn this many pixels wide, however small their cells. */
const spotWidth = 5;
const mostSpots = 2000;

/** The magnification, and the point of the plane at the middle of the picture, as fractions of its sides. */
export interface Camera {
  zoom: number;
  x: number;
  y: number;
}

export function wholePicture(): Camera {
  return { zoom: 1, x: 0.5, y: 0.5 };
}

export interface Subject {
  tensor: RemoteTensor;
  plane: Plane;
  painterOf: (sample: Sample) => Painter;
  /** As in a Grid. */
  channels: number[];
  showsPeaks: boolean;
  hasLabels: boolean;
}

interface Spot {
  index: number;
  x: number;
  y: number;
}

/** How one side of the plane lies on the screen, in CSS pixels. */
class Side {
  /** Where the first cell starts. */
  readonly start: number;
  /** The cells under each pixel, without repeats. */
  readonly spans: Span[] = [];
  /** For each pixel, its place in `spans`; -1 outside the plane. */
  readonly slots: number[];

  constructor(
    readonly count: number,
    readonly cell: number,
    readonly room: number,
    middle: number,
  ) {
    const spare = room - count * cell;
    this.start = spare >= 0 ? spare / 2 : clamp(room / 2 - middle * count * cell, spare, 0);
    this.slots = Array.from({ length: room }, (_, pixel) => this.addSpan(pixel));
  }

  cellAt(pixel: number): number {
    return Math.floor((pixel - this.start) / this.cell);
  }

  fractionAt(pixel: number): number {
    return (pixel - this.start) / (this.cell * this.count);
  }

  private addSpan(pixel: number): number {
    const cell = this.cellAt(pixel);
    const [first, end] = [clamp(cell, 0, this.count), clamp(Math.max(cell + 1, this.cellAt(pixel + 1)), 0, this.count)];
    const last = this.spans.at(-1);
    if (first < end && (last?.[0] !== first || last[1] !== end)) {
      this.spans.push([first, end]);
    }
    return first < end ? this.spans.length - 1 : -1;
  }
}

/** A heat map or an image. Only one element for each pixel is fetched, so the tensor's size matters little. */
export class Picture implements View {
  readonly root = element("canvas", { className: "picture", role: "img", ariaLabel: "The tensor's values as colours" });
  readonly draw = oneAtATime(() => this.fill());

  constructor(
    private readonly subject: Subject,
    private readonly camera: Camera,
    point: (index?: number) => void,
  ) {
    this.root.onpointerdown = (event) => {
      this.root.setPointerCapture(event.pointerId);
    };
    this.root.onpointermove = (event) => {
      if (event.buttons) {
        this.move(event.offsetX - event.movementX, event.offsetY - event.movementY, event, 1);
      }
      point(this.indexUnder(event));
    };
    this.root.onpointerleave = () => {
      point();
    };
    this.root.onwheel = (event) => {
      event.preventDefault();
      this.move(event.offsetX, event.offsetY, event, Math.exp(-event.deltaY / 300));
      point(this.indexUnder(event));
    };
    this.root.ondblclick = () => {
      Object.assign(camera, wholePicture());
      this.draw();
    };
  }

  private async fill(): Promise<void> {
    const [across, down] = this.sides();
    const context = this.root.getContext("2d");
    if (!context || !across.room || !down.room) {
      return;
    }
    const { tensor, plane, channels, showsPeaks, painterOf } = this.subject;
    const hasLabels = this.subject.hasLabels && across.cell >= smallestLabelledCell && down.cell >= 16;
    const sample = await tensor.ask("sample", { plane, rows: down.spans, columns: across.spans, channels, showsPeaks, hasLabels });
    const paint = painterOf(sample);
    const ratio = Math.ceil(devicePixelRatio);
    Object.assign(this.root, { width: across.room * ratio, height: down.room * ratio });
    const pixels = new OffscreenCanvas(across.room, down.room);
    pixels.getContext("2d")?.putImageData(this.paint(across, down, sample, paint), 0, 0);
    context.scale(ratio, ratio);
    context.imageSmoothingEnabled = false;
    context.drawImage(pixels, 0, 0);
    this.label(context, across, down, sample, paint);
  }

  /** Cells are square, unless that would leave a sliver. */
  private sides(): [Side, Side] {
    const { rows, columns } = this.subject.plane;
    const { clientWidth: width, clientHeight: height } = this.root;
    const square = Math.min(width / columns, height / rows) * this.camera.zoom;
    const side = (count: number, room: number, middle: number): Side =>
      new Side(count, Math.min(largestCell, Math.max(square, room / count / 6)), room, middle);
    return [side(columns, width, this.camera.x), side(rows, height, this.camera.y)];
  }

  /** Zooms by a factor, and brings what was at (x, y) under the pointer. */
  private move(x: number, y: number, pointer: MouseEvent, factor: number): void {
    const [across, down] = this.sides();
    if (factor < 1 || Math.min(across.cell, down.cell) < largestCell) {
      this.camera.zoom = Math.max(1, this.camera.zoom * factor);
    }
    const [newAcross, newDown] = this.sides();
    this.camera.x = across.fractionAt(x) + newAcross.fractionAt(across.room / 2) - newAcross.fractionAt(pointer.offsetX);
    this.camera.y = down.fractionAt(y) + newDown.fractionAt(down.room / 2) - newDown.fractionAt(pointer.offsetY);
    this.draw();
  }

  private indexUnder({ offsetX, offsetY }: MouseEvent): number | undefined {
    const [across, down] = this.sides();
    const [row, column] = [down.cellAt(offsetY), across.cellAt(offsetX)];
    const index = indexAt(this.subject.plane, row, column);
    const isInside = row >= 0 && row < down.count && column >= 0 && column < across.count;
    return isInside && index < sizeOf(this.subject.tensor) ? index : undefined;
  }

  private paint(across: Side, down: Side, { values, marks }: Sample, paint: Painter): ImageData {
    const { tensor, plane, channels, showsPeaks } = this.subject;
    const image = new ImageData(across.room, down.room);
    const pixels = new Uint32Array(image.data.buffer);
    const size = sizeOf(tensor);
    const farOff = showsPeaks ? Math.max(-tensor.low, tensor.high) / 2 : Infinity;
    const spotsByMark: Spot[][] = [[], [], [], []];
    down.slots.forEach((row, y) => {
      const top = down.spans[row]?.[0] ?? 0;
      for (let x = 0; row >= 0 && x < across.room; x++) {
        const column = across.slots[x] ?? -1;
        if (column >= 0 && indexAt(plane, top, across.spans[column]?.[0] ?? 0) < size) {
          const index = (row * across.spans.length + column) * channels.length;
          pixels[y * across.room + x] = paint(index, x, y);
          const mark = marks[index] ?? 0;
          const spots = mark || Math.abs(values[index] ?? 0) > farOff ? spotsByMark[mark] : undefined;
          if (spots && spots.length <= mostSpots) {
            spots.push({ index, x, y });
          }
        }
      }
    });
    if (Math.min(across.cell, down.cell) < spotWidth / 2) {
      for (const spot of spotsByMark.filter((spots) => spots.length <= mostSpots).flat()) {
        enlarge(spot, pixels, across.room, paint);
      }
    }
    return image;
  }

  private label(context: CanvasRenderingContext2D, across: Side, down: Side, { labels }: Sample, paint: Painter): void {
    const font = `12px ${getComputedStyle(this.root).fontFamily}`;
    Object.assign(context, { font, textAlign: "center", textBaseline: "middle" });
    const middle = ({ start, spans, cell }: Side, slot: number): number => start + ((spans[slot]?.[0] ?? 0) + 0.5) * cell;
    const columns = across.spans.length;
    labels.forEach((label, index) => {
      context.fillStyle = inkOn(paint(index, 0, 0));
      context.fillText(label, middle(across, index % columns), middle(down, Math.floor(index / columns)), across.cell - 4);
    });
  }
}

function enlarge(spot: Spot, pixels: Uint32Array, width: number, paint: Painter): void {
  const reach = Math.floor(spotWidth / 2);
  for (let y = spot.y - reach; y <= spot.y + reach; y++) {
    for (let x = Math.max(0, spot.x - reach); x <= Math.min(width - 1, spot.x + reach); x++) {
      pixels[y * width + x] = paint(spot.index, x, y);
    }
  }
}
