// Statistics are running sums, added to when a turn is stored and taken from when it is replaced.
import { DAY, HOUR } from "../lib/time.ts";
import { latencyBucket } from "./call-summary.ts";
import type { TurnSummary } from "./summary.ts";

/**
 * | metric       | name    | label          | total    |
 * | turn         |         | outcome        | duration |
 * | turn_latency |         | latency bucket | duration |
 * | tokens       |         | input, output  | tokens   |
 * | cost         |         |                | dollars  |
 * | tool         | tool    | outcome        |          |
 * | tool_latency | tool    | latency bucket | duration |
 * | tool_error   | tool    | error kind     |          |
 */
export type Metric = "turn" | "turn_latency" | "tokens" | "cost" | "tool" | "tool_latency" | "tool_error";

export interface Tally {
  metric: Metric;
  name: string;
  label: string;
  count: number;
  total: number;
}

export interface Counter extends Tally {
  agent: string;
  rollout: 0 | 1;
  /** Each sum is kept per hour and per day, so that a long range reads few rows. */
  grain: number;
  period: number;
}

type Count = (metric: Metric, name: string, label: string, total?: number, times?: number) => void;

function countTurn(turn: TurnSummary, count: Count): void {
  count("turn", "", turn.outcome, turn.duration_ms);
  count("turn_latency", "", latencyBucket(turn.duration_ms), turn.duration_ms);
  const { input_tokens = null, output_tokens = null } = turn.usage ?? {};
  if (input_tokens !== null) count("tokens", "", "input", input_tokens);
  if (output_tokens !== null) count("tokens", "", "output", output_tokens);
  if (turn.cost_usd !== null) count("cost", "", "", turn.cost_usd);
  for (const [tool, outcome, duration, errorKind, , times] of turn.calls) {
    count("tool", tool, outcome, 0, times);
    if (duration !== null) count("tool_latency", tool, latencyBucket(duration), duration, times);
    if (typeof errorKind === "string") count("tool_error", tool, errorKind, 0, times);
  }
}

/** The counters of one agent and period, by metric, name and label. Maps within maps spare building a key for each count. */
class Sheet {
  readonly counters: Counter[] = [];
  readonly #place: Omit<Counter, keyof Tally>;
  readonly #byMetric = new Map<Metric, Map<string, Map<string, Counter>>>();

  constructor(place: Omit<Counter, keyof Tally>) {
    this.#place = place;
  }

  add(metric: Metric, name: string, label: string, count: number, total: number): void {
    const byName = entryOf(this.#byMetric, metric, () => new Map<string, Map<string, Counter>>());
    const byLabel = entryOf(byName, name, () => new Map<string, Counter>());
    let counter = byLabel.get(label);
    if (!counter) {
      const { agent, rollout, grain, period } = this.#place;
      counter = { agent, rollout, grain, period, metric, name, label, count: 0, total: 0 };
      byLabel.set(label, counter);
      this.counters.push(counter);
    }
    counter.count += count;
    counter.total += total;
  }
}

function entryOf<Key, Value>(map: Map<Key, Value>, key: Key, make: () => Value): Value {
  let value = map.get(key);
  if (value === undefined) {
    value = make();
    map.set(key, value);
  }
  return value;
}

/** One tally for each key, from any number. */
export function mergeTallies<T extends Tally>(tallies: T[], keyOf: (tally: T) => unknown = () => ""): T[] {
  const merged = new Map<string, T>();
  for (const tally of tallies) {
    const key = JSON.stringify([tally.metric, tally.name, tally.label, keyOf(tally)]);
    const sum = entryOf(merged, key, () => ({ ...tally, count: 0, total: 0 }));
    sum.count += tally.count;
    sum.total += tally.total;
  }
  return [...merged.values()];
}

/** The net change to the counters when `removed` turns give way to `added` ones. */
export function counterChanges(added: TurnSummary[], removed: TurnSummary[]): Counter[] {
  const sheets = new Map<string, Sheet>();
  const apply = (turn: TurnSummary, sign: number): void => {
    const { agent } = turn;
    const rollout = turn.kind === "rollout" ? 1 : 0;
    const start = Date.parse(turn.started_at);
    const ofTurn = [HOUR, DAY].map((grain) => {
      const period = Math.floor(start / grain) * grain;
      const key = `${grain} ${period} ${rollout} ${agent}`;
      return entryOf(sheets, key, () => new Sheet({ agent, rollout, grain, period }));
    });
    countTurn(turn, (metric, name, label, total = 0, times = 1) => {
      for (const sheet of ofTurn) sheet.add(metric, name, label, sign * times, sign * times * total);
    });
  };
  for (const turn of added) apply(turn, 1);
  for (const turn of removed) apply(turn, -1);
  return [...sheets.values()]
    .flatMap(({ counters }) => counters)
    .filter(({ count, total }) => count !== 0 || total !== 0);
}
