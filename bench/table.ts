// Figures as rows of Markdown.
export type Row = string[];

export const MB = 1e6;

export const shown = (value: number): string => value.toLocaleString("en", { maximumSignificantDigits: 3 });

export const table = ([head = [], ...rows]: Row[]): string =>
  [head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");

const against =
  (bound: string, holds: (value: number, target: number) => boolean) =>
  (measure: string, value: number, target: number, unit = ""): Row => [
    measure,
    shown(value) + unit,
    `${bound} ${shown(target)}${unit}`,
    holds(value, target) ? "met" : "**missed**",
  ];
export const atLeast = against("at least", (value, target) => value >= target);
export const atMost = against("at most", (value, target) => value <= target);

/** A figure that has no target. */
export const figure = (measure: string, value: number, unit = ""): Row => [measure, shown(value) + unit, "", ""];
