import { describeFindings } from "../../analysis/findings/across-turns.ts";
import { differenceOf, intervalOfMean, intervalOfShare } from "../../analysis/intervals.ts";
import type { AnswerOf } from "../../api/client.ts";
import { type BreakdownItem, type Compared, MEASURES, type Measure } from "../../api/slices.ts";
import type { TurnFilter } from "../../api/turn-filter.ts";
import type { TurnFinding } from "../../api/turns.ts";
import type { TrajectoryStores, TurnIndex } from "../../storage/span-store.ts";
import type { GroupRequest, SliceStore } from "../../storage/traces/slices.ts";
import { countedTurns } from "../../storage/traces/source.ts";
import { type FeedbackStores, withRewards } from "../feedback/index.ts";

const MAX_TRIES = 3;
const SAMPLED_TURNS = 1000;
const MEANS: Measure[] = ["cost_per_turn", "mean_ms"];

export type Example = { id: string; started_at: string; findings: TurnFinding[] };

/** What `read` finds, with the turns whose keys it gives. A turn that is derived again meanwhile gets a new key. */
export async function readWithExamples<Found extends { keys: number[] }>(
  stores: TrajectoryStores & FeedbackStores,
  read: () => Promise<Found>,
  tries = MAX_TRIES,
): Promise<Found & { examples: Map<number, Example> }> {
  const found = await read();
  const summaries = await stores.slices.examples(found.keys);
  if (tries > 1 && summaries.size < new Set(found.keys).size) return readWithExamples(stores, read, tries - 1);
  const turns = await withRewards(
    stores,
    [...summaries].map(([key, turn]) => ({ ...turn, key })),
  );
  const examples = new Map(
    turns.map((turn) => [turn.key, { ...turn, findings: describeFindings(turn, turn.feedback) }]),
  );
  return { ...found, examples };
}

export async function breakdown(
  stores: TrajectoryStores & FeedbackStores,
  filter: TurnFilter,
  request: GroupRequest,
): Promise<{ items: BreakdownItem[]; total: number }> {
  const { items, total, examples } = await readWithExamples(stores, async () => {
    const page = await stores.slices.groups(filter, request);
    return { ...page, keys: page.items.flatMap(({ example }) => example ?? []) };
  });
  const titled = items.map(({ example = 0, ...group }) => ({
    ...group,
    title: examples.get(example)?.findings.find(({ id }) => id === group.key)?.title,
  }));
  return { items: titled, total };
}

/** A side's turns match all of its filters. `finding` is the one that `finding_rate` counts, by default any. */
export async function compare(
  slices: SliceStore,
  sides: [a: TurnFilter[], b: TurnFilter[]],
  finding?: string,
): Promise<Record<Measure, Compared>> {
  const [ofA, ofB] = await Promise.all([slices.moments(sides[0], finding), slices.moments(sides[1], finding)]);
  const compared = MEASURES.map((measure) => {
    const intervalOf = MEANS.includes(measure) ? intervalOfMean : intervalOfShare;
    const [a, b] = [intervalOf(ofA[measure]), intervalOf(ofB[measure])];
    return [measure, { a, b, difference: differenceOf(a, b) }];
  });
  return Object.fromEntries(compared);
}

export async function attributeKeys(
  turns: TurnIndex,
  filter: TurnFilter,
): Promise<AnswerOf<"GET /v1/stats/attributes">> {
  const { items } = await turns.list(countedTurns(filter), { limit: SAMPLED_TURNS });
  const byKey = Map.groupBy(
    items.flatMap(({ attributes }) => Object.entries(attributes)),
    ([key]) => key,
  );
  const keys = [...byKey].map(([key, held]) => ({
    key,
    turns: held.length,
    values: new Set(held.map(([, value]) => value)).size,
  }));
  return { items: keys.sort((a, b) => b.turns - a.turns || a.key.localeCompare(b.key)).slice(0, SAMPLED_TURNS) };
}
