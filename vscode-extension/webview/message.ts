import type { Questions } from "./questions.ts";
import type { Summary } from "./tensor.ts";

export const sources = ["Result", "Expected", "Difference"] as const;
export type Source = (typeof sources)[number];

/** The extension sends it each time that the page says it is ready, and after each run. */
export interface Announcement {
  name: string;
  summaries: Partial<Record<Source, Summary>>;
}

export type FromPage = "ready" | { id: number; source: Source; kind: keyof Questions; details: unknown };
export type ToPage = Announcement | { id: number; answer: unknown };
