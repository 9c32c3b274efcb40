// The findings that one turn's spans show. model/findings.ts states each rule and what it misses.
import { hash } from "node:crypto";
import type { ToolCall, Trajectory } from "../../api/turns.ts";
import { canonicalJson } from "../../model/release.ts";
import type { CallSummary } from "../call-summary.ts";
import { sumOfCosts } from "../cost.ts";
import { asksForPerson } from "./asks-for-person.ts";
import { claimsWhatFailed } from "./unfounded-success.ts";

/** By the finding's id, the US dollars that it wasted, or null where they are not known. */
export type Findings = Record<string, number | null>;

/** Failed calls that are alike in tool, arguments and error, with the mean cost of asking for one. */
export type Failure = [digest: string, times: number, costEach: number | null];

const MAX_FAILURES = 200;
const MAX_ERROR_KINDS = 50;

const digestOf = (parts: unknown[], length: number): string => hash("sha256", canonicalJson(parts)).slice(0, length);

export const toolErrorId = (tool: string, kind: string): string => `tool_error:${digestOf([tool, kind], 10)}`;

/** Each tool call's share of the model call before it, which asked for it. */
function costsOfAsking({ model_calls, tool_calls }: Trajectory): (number | null)[] {
  const latest = new Map<string | null, number>();
  let next = 0;
  const askers = tool_calls.map(({ started_at, sub_agent }) => {
    for (let call = model_calls[next]; call && call.started_at <= started_at; call = model_calls[++next])
      latest.set(call.sub_agent, next);
    return latest.get(sub_agent) ?? -1;
  });
  const sharing = Map.groupBy(askers, (asker) => asker);
  return askers.map((asker) => {
    const cost = model_calls[asker]?.cost_usd ?? null;
    return cost && cost / (sharing.get(asker)?.length ?? 1);
  });
}

/** Running the tests again after an edit is no loop, so a command's output counts too. */
const sameFailure = ({ name, arguments: given, exit_code, result, error }: ToolCall, kind: string): unknown[] =>
  exit_code === null ? [name, given, kind] : [name, given, kind, result, error];

/** Undefined for none, which costs a stored turn nothing. */
export function mergeFailures(failures: Failure[]): Failure[] | undefined {
  if (failures.length === 0) return undefined;
  const merged = [...Map.groupBy(failures, ([digest]) => digest)].map(([digest, alike]): Failure => {
    const times = alike.reduce((sum, [, count]) => sum + count, 0);
    const cost = sumOfCosts(alike.map(([, count, each]) => each && count * each));
    return [digest, times, cost && cost / times];
  });
  return merged.length > MAX_FAILURES ? merged.sort((a, b) => b[1] - a[1]).slice(0, MAX_FAILURES) : merged;
}

export function mergeFindings(findings: [id: string, wasted: number | null][]): Findings {
  const merged = [...Map.groupBy(findings, ([id]) => id)].slice(0, MAX_ERROR_KINDS);
  return Object.fromEntries(merged.map(([id, alike]) => [id, sumOfCosts(alike.map(([, wasted]) => wasted))]));
}

function isCutOff({ complete, evidence, model_calls }: Trajectory): boolean {
  const last = model_calls.findLast(({ sub_agent }) => sub_agent === null);
  return complete && (evidence === "token_limit" || evidence === "cut_off" || last?.evidence === "token_limit");
}

/** `calls` summarise the turn's tool calls, one by one. */
export function findingsIn(turn: Trajectory, calls: CallSummary[]): { findings: Findings; failures?: Failure[] } {
  const ofTurn = {
    unfounded_success: claimsWhatFailed(turn),
    cut_off: isCutOff(turn),
    asked_for_human: turn.kind === "user" && asksForPerson(turn.input),
  };
  const found = Object.entries(ofTurn).flatMap(([id, isFound]): [string, number | null][] =>
    isFound ? [[id, turn.cost_usd]] : [],
  );
  const failures: Failure[] = [];
  let costs: (number | null)[] | undefined;
  for (const [at, call] of turn.tool_calls.entries()) {
    const [tool, , , kind] = calls[at] as CallSummary;
    if (typeof kind !== "string") continue;
    costs ??= costsOfAsking(turn);
    const cost = costs[at] ?? null;
    found.push([toolErrorId(tool, kind), cost]);
    if (call.arguments === null) continue;
    failures.push([digestOf([turn.agent, turn.conversation_id, ...sameFailure(call, kind)], 16), 1, cost]);
  }
  return { findings: mergeFindings(found), failures: mergeFailures(failures) };
}
