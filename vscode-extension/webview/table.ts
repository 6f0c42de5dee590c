import { clamp, element, oneAtATime, type View } from "./dom.ts";
import { indexAt, type Plane } from "./plane.ts";
import type { RemoteTensor } from "./questions.ts";

const cellWidth = 92;
const cellHeight = 22;
/** Browsers lay out nothing much larger than this. */
const largestExtent = 8e6;

/** The classes of the style sheet, by mark. */
export const markClasses = ["", "infinite", "unwritten", "nan"];

/** The rows or columns to show, when scrolled some way. One cell's room goes to the headings. */
function windowOf(count: number, fitting: number, scrolled: number, scrollable: number): number[] {
  const length = clamp(Math.floor(fitting) - 1, 1, count);
  const first = scrollable > 0 ? Math.round(Math.min(1, scrolled / scrollable) * (count - length)) : 0;
  return Array.from({ length }, (_, i) => first + i);
}

/** Only the cells in sight exist. */
export class Table implements View {
  private readonly table = element("table");
  private readonly extent = element("div", {}, this.table);
  readonly root = element("div", { className: "scroller", tabIndex: 0 }, this.extent);

  constructor(
    private readonly tensor: RemoteTensor,
    private readonly plane: Plane,
    private readonly point: (index?: number) => void,
  ) {
    this.extent.style.width = `${Math.min(largestExtent, (plane.columns + 1) * cellWidth)}px`;
    this.extent.style.height = `${Math.min(largestExtent, (plane.rows + 1) * cellHeight)}px`;
    this.root.onscroll = () => {
      this.draw();
    };
    this.table.onpointerleave = () => {
      point();
    };
  }

  readonly draw = oneAtATime(() => this.fill());

  private async fill(): Promise<void> {
    const { root, plane } = this;
    const rows = windowOf(plane.rows, root.clientHeight / cellHeight, root.scrollTop, root.scrollHeight - root.clientHeight);
    const columns = windowOf(plane.columns, root.clientWidth / cellWidth, root.scrollLeft, root.scrollWidth - root.clientWidth);
    const indices = rows.flatMap((row) => columns.map((column) => indexAt(plane, row, column)));
    const elements = await this.tensor.ask("elements", { indices, digits: 5 });
    const cells = elements.map(({ text, mark }, i) => this.cell(indices[i] ?? 0, text, mark));
    const heading = (number: number): HTMLElement => element("th", {}, String(number));
    this.table.style.width = `${(columns.length + 1) * cellWidth}px`;
    this.table.replaceChildren(
      element("tr", {}, element("th"), ...columns.map(heading)),
      ...rows.map((row) => element("tr", {}, heading(row * plane.rowStep), ...cells.splice(0, columns.length))),
    );
  }

  private cell(index: number, text: string, mark: number): HTMLElement {
    const onpointerenter = (): void => {
      this.point(text ? index : undefined);
    };
    return element("td", { className: markClasses[mark], onpointerenter }, text);
  }
}
