// What pages, commands and alerts say of a threshold. It is apart from the contract, which would bring zod along.
import { formatCost } from "../lib/money.ts";

const rounded = (value: number): string => String(Number(value.toPrecision(3)));
const UNITS = {
  usd: formatCost,
  count: (value: number): string => value.toLocaleString("en-US"),
  share: (value: number): string => `${rounded(value * 100)}%`,
  score: rounded,
  ms: (value: number): string => `${Math.round(value)} ms`,
};

export const ALERT_MEASURES = {
  cost_usd: { title: "cost", unit: "usd" },
  cost_per_turn: { title: "cost per turn", unit: "usd" },
  turns: { title: "number of turns", unit: "count" },
  failure_rate: { title: "share of failed turns", unit: "share" },
  tool_failure_rate: { title: "share of failed tool calls", unit: "share" },
  finding_rate: { title: "share of turns with a finding", unit: "share" },
  finding_turns: { title: "number of turns with a finding", unit: "count" },
  mean_reward: { title: "mean reward", unit: "score" },
  p95_ms: { title: "p95 latency", unit: "ms" },
  tokens: { title: "number of tokens", unit: "count" },
  unpriced_turns: { title: "number of unpriced turns", unit: "count" },
} as const;
export type AlertMeasure = keyof typeof ALERT_MEASURES;

export const formatMeasure = (measure: AlertMeasure, value: number): string =>
  UNITS[ALERT_MEASURES[measure].unit](value);

interface Condition {
  measure: AlertMeasure;
  direction: string;
  limit: number;
  window_minutes: number;
}

export const describeCondition = ({ measure, direction, limit, window_minutes }: Condition): string =>
  `${ALERT_MEASURES[measure].title} ${direction} ${formatMeasure(measure, limit)} in ${window_minutes} min`;

export const describeFilter = (filter: Record<string, string>): string =>
  Object.entries(filter)
    .map(([name, value]) => `${name}=${value}`)
    .join(", ");
