/** Strings among the children become text nodes. Nothing in the viewer parses text as markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}

/** One way of showing a tensor. It is drawn once it is on the page, and again when its size changes. */
export interface View {
  root: HTMLElement;
  draw: () => void;
}

/** Calls that come while the work is going on are met by doing it once more afterwards. */
export function oneAtATime(work: () => Promise<void>): () => void {
  let wanted = 0;
  const catchUp = async (): Promise<void> => {
    for (let met = 0; met < wanted; ) {
      met = wanted;
      await work();
    }
  };
  return () => {
    if (++wanted === 1) {
      void catchUp().finally(() => (wanted = 0));
    }
  };
}
