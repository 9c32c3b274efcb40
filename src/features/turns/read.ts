// Turns as the API gives them: what their spans tell, with their feedback and findings.
import { countCalls } from "../../analysis/call-summary.ts";
import { judgingOf } from "../../analysis/derive.ts";
import { describeFindings } from "../../analysis/findings/across-turns.ts";
import type { TurnFilter } from "../../api/turn-filter.ts";
import type { StepPage, StepQuery, TurnHead, TurnListItem, TurnOutline } from "../../api/turns.ts";
import { Refusal } from "../../lib/errors.ts";
import { traceIdOf } from "../../model/turn-id.ts";
import type { Sought } from "../../pipeline/indexing/last-turn.ts";
import { run } from "../../pipeline/indexing/threads.ts";
import type { Packed } from "../../storage/packed.ts";
import type { Page } from "../../storage/pages.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import type { TurnPage } from "../../storage/warehouse.ts";
import { type FeedbackStores, withRewards } from "../feedback/index.ts";

export type TurnNeeds = TrajectoryStores & FeedbackStores;

/** A list leaves out the feedback itself, which can be as long as the turn. */
export async function listTurns(stores: TurnNeeds, filter: TurnFilter, page: TurnPage): Promise<Page<TurnListItem>> {
  const { items, next_cursor } = await stores.turns.list(filter, page);
  const listed = (await withRewards(stores, items)).map(({ calls, feedback, failures, findings, ...turn }) => ({
    ...turn,
    findings: describeFindings({ findings, calls }, feedback),
    tool_outcomes: countCalls(calls),
  }));
  return { items: listed, next_cursor };
}

/** A second try is for a trace that was rewritten while it was read, or a thread that died of another's task. */
function derived<T>(
  { traces, rules }: TurnNeeds,
  id: string,
  agent: string | null,
  task: (packed: Packed, sought: Sought) => Promise<T>,
): Promise<T | undefined> {
  async function attempt(): Promise<T | undefined> {
    const traceId = traceIdOf(id);
    if (!traceId) return undefined;
    const [packed, ruleSet] = await Promise.all([traces.readPacked([{ traceId }]), rules.current()]);
    return task(packed, { store: traces.id, judging: judgingOf(ruleSet), id, agent });
  }
  return attempt().catch((error) => (error instanceof Refusal ? Promise.reject(error) : attempt()));
}

async function outlineOf(stores: TurnNeeds, head: TurnHead): Promise<TurnOutline> {
  const [rewarded, stored] = await Promise.all([withRewards(stores, [head]), stores.turns.get(head.id, head.agent)]);
  const turn = rewarded[0] as (typeof rewarded)[number];
  return { ...turn, findings: stored ? describeFindings(stored, turn.feedback) : [] };
}

/** `agent` is that of a bound key. */
export async function readSteps(
  stores: TurnNeeds,
  id: string,
  agent: string | null,
  query: StepQuery,
): Promise<StepPage | undefined> {
  const page = await derived(stores, id, agent, (...input) => run("steps", ...input, query));
  return page && { ...page, turn: page.turn && (await outlineOf(stores, page.turn)) };
}

/** The whole turn as JSON. */
export async function readTurn(stores: TurnNeeds, id: string, agent: string | null): Promise<Buffer | undefined> {
  const found = await derived(stores, id, agent, (...input) => run("turn", ...input));
  if (!found) return undefined;
  const opening = Buffer.from(`${JSON.stringify(await outlineOf(stores, found.head)).slice(0, -1)},`);
  return Buffer.concat([opening, found.calls.subarray(1)]);
}
