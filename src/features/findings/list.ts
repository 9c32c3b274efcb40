import type { Finding, FindingDetail, FindingList } from "../../api/findings.ts";
import type { TurnFilter } from "../../api/turn-filter.ts";
import { Refusal } from "../../lib/errors.ts";
import { DAY, isoOf } from "../../lib/time.ts";
import { FINDINGS, typeOfFinding } from "../../model/findings.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import type { FindingTotals, SliceStore } from "../../storage/traces/slices.ts";
import type { Paging } from "../csv.ts";
import type { FeedbackStores } from "../feedback/index.ts";
import { compare, readWithExamples, timelineOf } from "../statistics/index.ts";

export type FindingStores = TrajectoryStores & FeedbackStores;

const EXAMPLES = 3;
const BEFORE_RELEASE_MS = 7 * DAY;

const weightOf = ({ id, turns }: FindingTotals): number => turns * FINDINGS[typeOfFinding(id)].weight;
const nameOf = ({ id, agent }: { id: string; agent: string }): string => `${id} ${agent}`;

/** A turn that matches `finding` may have others too, which were not asked for. */
const isAskedFor = (id: string, { finding = "any" }: TurnFilter): boolean =>
  ["any", id, typeOfFinding(id)].includes(finding);

type Timeline = Awaited<ReturnType<typeof timelineOf>>;
/** `keys` are those of the turns that serve as examples. */
type Shown = { totals: FindingTotals; trend: number[]; keys: number[] };

async function worstFirst(
  slices: SliceStore,
  filter: TurnFilter,
  { grain, periods, placeOf }: Timeline,
  { limit, offset }: Paging,
): Promise<{ shown: Shown[]; total: number; keys: number[] }> {
  const [all, overTime] = await Promise.all([slices.findings(filter), slices.findingPeriods(filter, grain)]);
  const ranked = all
    .filter(({ id }) => isAskedFor(id, filter))
    .sort((a, b) => weightOf(b) - weightOf(a) || b.last_at - a.last_at || nameOf(a).localeCompare(nameOf(b)));
  const periodsOf = Map.groupBy(
    overTime.sort((a, b) => b.start - a.start),
    nameOf,
  );
  const shown = ranked.slice(offset, offset + limit).map((totals) => {
    const seen = periodsOf.get(nameOf(totals)) ?? [];
    const trend = periods.map(() => 0);
    for (const { start, turns } of seen) trend[placeOf(start)] = (trend[placeOf(start)] ?? 0) + turns;
    return {
      totals,
      trend,
      keys: [...new Set(seen.flatMap(({ one, another }) => [one, another]))].slice(0, EXAMPLES),
    };
  });
  return { shown, total: ranked.length, keys: shown.flatMap(({ keys }) => keys) };
}

export async function listFindings(
  stores: FindingStores,
  filter: TurnFilter,
  paging: Paging,
): Promise<Pick<FindingList, "items" | "total" | "periods">> {
  const timeline = await timelineOf(stores.stats, filter);
  const { shown, total, examples } = await readWithExamples(stores, () =>
    worstFirst(stores.slices, filter, timeline, paging),
  );

  const items = shown.map(({ totals: { id, first_at, last_at, ...totals }, trend, keys }): Finding => {
    const turns = keys
      .flatMap((key) => examples.get(key) ?? [])
      .filter(({ findings }) => findings.some((one) => one.id === id));
    turns.sort((a, b) => b.started_at.localeCompare(a.started_at));
    const type = typeOfFinding(id);
    return {
      ...{ id, type, title: FINDINGS[type].title, tool: null, error_kind: null },
      ...turns[0]?.findings.find((one) => one.id === id),
      ...totals,
      first_at: isoOf(first_at),
      last_at: isoOf(last_at),
      trend,
      example_ids: turns.map((turn) => turn.id),
    };
  });
  return { items, total, periods: timeline.periods };
}

async function sinceRelease(stores: FindingStores, { id, agent }: Finding): Promise<FindingDetail["since_release"]> {
  const { at = 0, release } = (await stores.rules.current()).activations.get(agent)?.at(-1) ?? {};
  if (!release) return null;
  const before = { agent, from: new Date(at - BEFORE_RELEASE_MS), to: new Date(at) };
  const since = { agent, from: new Date(at), release_id: release.id };
  const { finding_rate } = await compare(stores.slices, [[before], [since]], id);
  return { release_id: release.id, at: isoOf(at), ...finding_rate };
}

export async function showFinding(stores: FindingStores, id: string, filter: TurnFilter): Promise<FindingDetail> {
  const { items, periods } = await listFindings(stores, { ...filter, finding: id }, { limit: 2, offset: 0 });
  const [finding, another] = items.filter((item) => item.id === id);
  if (!finding) throw new Refusal("not_found", "no turn that matches has this finding");
  if (another) throw new Refusal("invalid", "several agents have this finding; name one");
  const { rule, misses } = FINDINGS[finding.type];
  return { ...finding, periods, rule, misses, since_release: await sinceRelease(stores, finding) };
}
