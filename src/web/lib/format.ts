import type { OutcomeCounts } from "../../api/turns.ts";
import { formatDuration } from "../../lib/durations.ts";

const whole = new Intl.NumberFormat();
const compact = new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 1 });
const percent = new Intl.NumberFormat(undefined, { style: "percent", maximumFractionDigits: 1 });
const signed = new Intl.NumberFormat(undefined, {
  signDisplay: "exceptZero",
  minimumFractionDigits: 1,
  maximumFractionDigits: 1,
});

export const NONE = "–";

export const formatCount = (count: number): string => whole.format(count);
export const formatCompact = (count: number | null): string => (count === null ? NONE : compact.format(count));
export const formatLatency = (milliseconds: number | null | undefined): string =>
  typeof milliseconds === "number" ? formatDuration(milliseconds) : NONE;
export const formatScore = (score: number | null | undefined): string => score?.toFixed(2) ?? NONE;
export const formatDimensions = (scores: Record<string, number>): string =>
  Object.entries(scores)
    .map(([name, score]) => `${name} ${formatScore(score)}`)
    .join(", ");
/** Enough of a hash to tell it from others. A version that its sender named stays whole. */
export const shortHash = (hash: string): string => hash.replace(/^(?:\w+:)?([0-9a-f]{10})[0-9a-f]{22,}$/, "$1");
export const formatPoints = (share: number): string => signed.format(share * 100);
export const plural = (count: number, noun: string): string => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
export const sentence = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
export const fullSentence = (text: string): string => sentence(/[.!?\n]$/.test(text) ? text : `${text}.`);

/** A share never rounds to none or to all unless it is. */
export function formatShare(part: number, total: number): string {
  if (total === 0) return NONE;
  if (part > 0 && part < total / 1000) return `<${percent.format(0.001)}`;
  return part < total && part > total * 0.999 ? `>${percent.format(0.999)}` : percent.format(part / total);
}

export const linesOf = (text = ""): string[] =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

export const totalOf = ({ ok, failed, unknown }: OutcomeCounts): number => ok + failed + unknown;
