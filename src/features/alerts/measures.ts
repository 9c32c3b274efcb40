// The value of a threshold's measure over some turns.
import type { Figures } from "../../api/slices.ts";
import type { AlertMeasure } from "../../api/threshold-text.ts";
import type { TurnFilter } from "../../api/turn-filter.ts";
import type { SliceStore } from "../../storage/traces/slices.ts";

export interface Reading {
  /** Null where no turn gives one. */
  value: number | null;
  /** Those that it rests on. */
  turns: number;
  /** Set where some turns have no price, so that the true value may be higher. */
  isPartial?: boolean;
}

type Totals = Partial<Figures>;
type Read = (slices: SliceStore, filter: TurnFilter) => Promise<Reading>;

const totalsOf = async (slices: SliceStore, filter: TurnFilter): Promise<Totals> => (await slices.totals(filter)) ?? {};

const ratio = (part: number | null = 0, whole = 0): number | null => (whole > 0 ? (part ?? 0) / whole : null);

const from =
  (read: (totals: Totals) => Partial<Reading> & Pick<Reading, "value">): Read =>
  async (slices, filter) => {
    const totals = await totalsOf(slices, filter);
    return { turns: totals.turns ?? 0, ...read(totals) };
  };

/** Here `finding` says what is counted, and does not narrow what it is counted among. */
const ofFindings =
  (read: (found: number, turns: number) => number | null): Read =>
  async (slices, { finding, ...filter }) => {
    const { turns = 0, turns_with_findings = 0 } = await totalsOf(slices, filter);
    const found = finding ? ((await totalsOf(slices, { ...filter, finding })).turns ?? 0) : turns_with_findings;
    return { value: read(found, turns), turns };
  };

export const READ: Record<AlertMeasure, Read> = {
  cost_usd: from(({ cost_usd = 0, unpriced_turns }) => ({ value: cost_usd, isPartial: Boolean(unpriced_turns) })),
  cost_per_turn: from(({ cost_usd, turns = 0, unpriced_turns = 0 }) => ({
    value: ratio(cost_usd, turns - unpriced_turns),
    turns: turns - unpriced_turns,
  })),
  turns: from(({ turns = 0 }) => ({ value: turns })),
  failure_rate: from(({ failed, turns }) => ({ value: ratio(failed, turns) })),
  tool_failure_rate: from(({ failed_tool_calls, tool_calls }) => ({ value: ratio(failed_tool_calls, tool_calls) })),
  finding_rate: ofFindings(ratio),
  finding_turns: ofFindings((found) => found),
  async mean_reward(slices, filter) {
    const { y, n } = (await slices.moments([filter])).mean_reward;
    return { value: ratio(y, n), turns: n };
  },
  p95_ms: from(({ p95_ms = null }) => ({ value: p95_ms })),
  tokens: from(({ input_tokens = 0, output_tokens = 0 }) => ({ value: input_tokens + output_tokens })),
  unpriced_turns: from(({ unpriced_turns = 0 }) => ({ value: unpriced_turns })),
};
