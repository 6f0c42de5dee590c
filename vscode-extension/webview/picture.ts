import { inkOn, type Painter } from "./colours.ts";
import { clamp, element, type View } from "./dom.ts";
import { indexAt, type Plane } from "./plane.ts";
import { elementText, Mark, type Tensor } from "./tensor.ts";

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
  tensor: Tensor;
  plane: Plane;
  paint: Painter;
  /** From an element to each of the channels that share its cell. */
  channels: number[];
  /** Whether a pixel shows the largest of its elements, so that one wrong value among millions is seen. */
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

  constructor(
    readonly count: number,
    readonly cell: number,
    readonly room: number,
    middle: number,
  ) {
    const spare = room - count * cell;
    this.start = spare >= 0 ? spare / 2 : clamp(room / 2 - middle * count * cell, spare, 0);
  }

  cellAt(pixel: number): number {
    return Math.floor((pixel - this.start) / this.cell);
  }

  fractionAt(pixel: number): number {
    return (pixel - this.start) / (this.cell * this.count);
  }

  /** For each pixel, its first cell and the one after its last. They are equal outside the plane. */
  spans(): [number, number][] {
    return Array.from({ length: this.room }, (_, pixel) => {
      const first = this.cellAt(pixel);
      const end = Math.max(first + 1, this.cellAt(pixel + 1));
      return [clamp(first, 0, this.count), clamp(end, 0, this.count)];
    });
  }
}

/** A heat map or an image. Only the pixels on the screen are painted, so the tensor's size matters little. */
export class Picture implements View {
  readonly root = element("canvas", { className: "picture", role: "img", ariaLabel: "The tensor's values as colours" });
  private frame = 0;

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

  draw(): void {
    const [across, down] = this.sides();
    const context = this.root.getContext("2d");
    if (!context || !across.room || !down.room) {
      return;
    }
    const ratio = Math.ceil(devicePixelRatio);
    Object.assign(this.root, { width: across.room * ratio, height: down.room * ratio });
    const pixels = new OffscreenCanvas(across.room, down.room);
    pixels.getContext("2d")?.putImageData(this.paint(across, down), 0, 0);
    context.scale(ratio, ratio);
    context.imageSmoothingEnabled = false;
    context.drawImage(pixels, 0, 0);
    if (this.subject.hasLabels && across.cell >= smallestLabelledCell && down.cell >= 16) {
      this.label(context, across, down);
    }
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
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => {
      this.draw();
    });
  }

  private indexUnder({ offsetX, offsetY }: MouseEvent): number | undefined {
    const [across, down] = this.sides();
    const [row, column] = [down.cellAt(offsetY), across.cellAt(offsetX)];
    const index = indexAt(this.subject.plane, row, column);
    const isInside = row >= 0 && row < down.count && column >= 0 && column < across.count;
    return isInside && index < this.subject.tensor.values.length ? index : undefined;
  }

  private paint(across: Side, down: Side): ImageData {
    const { tensor, plane, paint, showsPeaks } = this.subject;
    const image = new ImageData(across.room, down.room);
    const pixels = new Uint32Array(image.data.buffer);
    const hasMarks = tensor.counts[Mark.none] !== tensor.values.length;
    const searches = (showsPeaks || hasMarks) && Math.min(across.cell, down.cell) < 1;
    const columns = across.spans();
    const farOff = showsPeaks ? Math.max(-tensor.low, tensor.high) / 2 : Infinity;
    const spotsByMark: Spot[][] = [[], [], [], []];
    down.spans().forEach(([top, bottom], y) => {
      for (let x = 0; top < bottom && x < columns.length; x++) {
        const [left, right] = columns[x] ?? [0, 0];
        const first = indexAt(plane, top, left);
        if (left < right && first < tensor.values.length) {
          const index = searches ? this.mostTelling(first, bottom - top, right - left) : first;
          pixels[y * across.room + x] = paint(index, x, y);
          const mark = tensor.marks[index] ?? 0;
          const spots = mark || Math.abs(tensor.values[index] ?? 0) > farOff ? spotsByMark[mark] : undefined;
          if (spots && spots.length <= mostSpots) {
            spots.push({ index, x, y });
          }
        }
      }
    });
    if (Math.min(across.cell, down.cell) < spotWidth / 2) {
      for (const spot of spotsByMark.filter((spots) => spots.length <= mostSpots).flat()) {
        this.enlarge(spot, pixels, across.room);
      }
    }
    return image;
  }

  private enlarge(spot: Spot, pixels: Uint32Array, width: number): void {
    const reach = Math.floor(spotWidth / 2);
    for (let y = spot.y - reach; y <= spot.y + reach; y++) {
      for (let x = Math.max(0, spot.x - reach); x <= Math.min(width - 1, spot.x + reach); x++) {
        pixels[y * width + x] = this.subject.paint(spot.index, x, y);
      }
    }
  }

  /** The element that stands for a block of them. */
  private mostTelling(first: number, rows: number, columns: number): number {
    const { tensor, plane, channels, showsPeaks } = this.subject;
    const { marks, values } = tensor;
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

  private label(context: CanvasRenderingContext2D, across: Side, down: Side): void {
    const { tensor, plane, paint } = this.subject;
    const font = `12px ${getComputedStyle(this.root).fontFamily}`;
    Object.assign(context, { font, textAlign: "center", textBaseline: "middle" });
    const visible = (side: Side): number[] => [...new Set(side.spans().flatMap(([first, end]) => (first < end ? [first] : [])))];
    const columns = visible(across);
    for (const row of visible(down)) {
      for (const column of columns) {
        const index = indexAt(plane, row, column);
        if (index < tensor.values.length && tensor.marks[index] !== Mark.unwritten) {
          context.fillStyle = inkOn(paint(index, 0, 0));
          const [x, y] = [across.start + (column + 0.5) * across.cell, down.start + (row + 0.5) * down.cell];
          context.fillText(elementText(tensor, index, 3), x, y, across.cell - 4);
        }
      }
    }
  }
}
