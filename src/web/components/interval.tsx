import type { ReactNode } from "react";
import { formatScore } from "../lib/format.ts";
import type { Tone } from "./badge.tsx";

interface Props {
  of: { mean: number; low: number; high: number };
  /** The ends of the scale. A zero between them is marked. */
  scale: [least: number, most: number];
  tone: Tone;
}

/** An estimate within its interval. The figures must stand beside it in words. */
export function IntervalBar({ of: { mean, low, high }, scale: [least, most], tone }: Props): ReactNode {
  const at = (value: number): number => Math.min(100, Math.max(0, ((value - least) / (most - least)) * 100));
  return (
    <span className={`interval tone-${tone}`} aria-hidden>
      {least < 0 && <span className="zero" style={{ left: `${at(0)}%` }} />}
      <span className="range" style={{ left: `${at(low)}%`, width: `${at(high) - at(low)}%` }} />
      <span className="mean" style={{ left: `${at(mean)}%` }} />
    </span>
  );
}

export const Estimated = ({
  format = formatScore,
  ...props
}: Props & { format?(value: number): string }): ReactNode => (
  <span className="estimate">
    <b>{format(props.of.mean)}</b>
    <small>
      {format(props.of.low)} to {format(props.of.high)}
    </small>
    <IntervalBar {...props} />
  </span>
);
