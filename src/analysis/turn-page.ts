// One page of a turn's steps. Its arguments and its result are plain data, so it can run on any thread.
import type { Step, StepPage, StepQuery, Trajectory, TurnHead } from "../api/turns.ts";
import { asDisplayText, hasWords, truncate } from "../lib/text.ts";
import { beyond, cursorAt, type Entry, inStartOrder } from "./turn-order.ts";
import { totalsOf } from "./turn-totals.ts";

const MAX_PAGE_BYTES = 1024 * 1024;
const MAX_STEP_BYTES = 64 * 1024;
const CUT_LENGTH = 4000;
const CUT_IDS = 100;
const MAX_NAME_LENGTH = 256;

/** Feedback is not in the spans, so the route adds it to `turn`. */
export type TurnPage = Omit<StepPage, "turn"> & { turn: TurnHead | null };

const bytesOf = (step: Step): number => Buffer.byteLength(JSON.stringify(step));

function cutShort(step: Step): Step {
  const fields = Object.entries(step).map(([name, value]) => {
    if (name === "tool_call_ids" && Array.isArray(value))
      return [name, value.slice(0, CUT_IDS).map((id) => truncate(id, MAX_NAME_LENGTH))];
    const text = asDisplayText(value);
    return [name, text.length > CUT_LENGTH ? truncate(text, CUT_LENGTH) : value];
  });
  return { ...Object.fromEntries(fields), cut: true };
}

function contentOf({ role, call }: Entry): unknown[] {
  if (role === "model") return [call.model, call.output];
  return role === "tool" ? [call.name, call.arguments, call.result] : [call.name, call.input, call.output];
}

const searchTextOf = (entry: Entry): string =>
  [entry.call.error, ...contentOf(entry)].map((value) => asDisplayText(value ?? "")).join("\n");

/** The steps of a sub-agent and of those below it. */
function below(entries: Entry[], subAgent: string): Entry[] {
  const agents = entries.filter(({ role }) => role === "agent");
  const startedBy = Map.groupBy(agents, ({ call }) => call.sub_agent);
  const inside = new Set<string | null>([subAgent]);
  for (const spanId of inside) for (const { key } of startedBy.get(spanId) ?? []) inside.add(key);
  return entries.filter(({ call }) => inside.has(call.sub_agent));
}

/** As many of the first entries as fit a page. */
function fill(entries: Entry[], limit: number, stepOf: (entry: Entry) => Step): Step[] {
  const steps: Step[] = [];
  let bytes = 1;
  for (const entry of entries.slice(0, limit)) {
    const whole = stepOf(entry);
    const step = bytesOf(whole) > MAX_STEP_BYTES ? cutShort(whole) : whole;
    bytes += bytesOf(step) + 1;
    if (bytes > MAX_PAGE_BYTES) break;
    steps.push(step);
  }
  return steps;
}

export function pageOfTurn(trajectory: Trajectory, query: StepQuery): TurnPage {
  const { sub_agent, role, outcome, q, key, fold, order, limit, cursor } = query;
  const { model_calls, tool_calls, sub_agents, ...outline } = trajectory;
  const { ofTurn, ofSubAgents } = totalsOf(trajectory);
  const names = new Map(sub_agents.map(({ span_id, name }) => [span_id, name && truncate(name, MAX_NAME_LENGTH)]));
  function stepOf(entry: Entry): Step {
    const placed = { key: entry.key, sub_agent_name: names.get(entry.call.sub_agent) ?? null, cut: false };
    const totals = entry.role === "agent" && { totals: ofSubAgents.get(entry.key) };
    return { role: entry.role, ...placed, ...entry.call, ...totals } as Step;
  }

  const all = inStartOrder(trajectory);
  if (order === "newest") all.reverse();
  const matching = (sub_agent ? below(all, sub_agent) : all).filter(
    (entry) =>
      (!key || entry.key === key) &&
      (!role || entry.role === role) &&
      (!outcome || entry.call.outcome === outcome) &&
      (!q || q === entry.key || hasWords(searchTextOf(entry), q)),
  );
  const isLong = (): boolean =>
    cursor !== undefined || matching.length > limit || fill(matching, limit, stepOf).length < matching.length;
  const folded = fold === "always" || (fold === "auto" && !(key || role || outcome || q) && isLong());
  const listed = new Set(folded ? matching.filter(({ call }) => call.sub_agent === (sub_agent ?? null)) : matching);
  // The cursor's own step may have stopped matching, so it is looked for among all.
  const rest = (cursor ? beyond(all, cursor, order) : all).filter((entry) => listed.has(entry));
  const items = key ? rest.map(stepOf) : fill(rest, limit, stepOf);
  const last = items.length < rest.length ? rest[items.length - 1] : undefined;
  return {
    items,
    next_cursor: last ? cursorAt(last) : null,
    total: listed.size,
    folded,
    complete: trajectory.complete,
    totals: ofTurn,
    turn: query.turn ? outline : null,
  };
}
