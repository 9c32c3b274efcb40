// Rebuilds the steps between a turn's input and its answer.

import type { DerivedTurn } from "../../../analysis/derive.ts";
import { ownCalls } from "../../../analysis/own-calls.ts";
import { blocksOf, replyOf } from "../../../analysis/tool-text.ts";
import type { ModelCall, ToolCall } from "../../../api/turns.ts";
import { isObject, type JsonObject } from "../../../lib/json.ts";
import type { Reason } from "./manifest.ts";

export interface ToolUse {
  /** Unique in its turn, which recorded ids need not be. */
  id: string;
  call: ToolCall;
  arguments: JsonObject;
  /** What the model read. Null only in a turn that ended without an answer. */
  reply: string | null;
}

/** One message of the model, with the tool calls in it. The answer is the last, and has none. */
export interface Round {
  model: ModelCall | undefined;
  text: string;
  uses: ToolUse[];
}

interface Request {
  model?: ModelCall;
  calls: ToolCall[];
}

const MEDIA = new Set<unknown>(["image", "audio", "resource"]);

/** Gives each tool call to the model call that named its id or, where ids were not captured, that came before it. */
function link(models: ModelCall[], tools: ToolCall[]): Request[] | undefined {
  if (models.length === 0) return tools.map((call) => ({ calls: [call] }));
  const waiting = Map.groupBy(tools, ({ call_id }) => call_id);
  const requests: Required<Request>[] = [];
  for (const model of models) {
    const calls = (model.tool_call_ids ?? []).map((id) => waiting.get(id)?.shift());
    if (calls.every((call) => call !== undefined)) requests.push({ model, calls });
    else if (model.outcome !== "failed") return undefined;
  }
  const unclaimed = new Set([...waiting.values()].flat());
  const silent = requests.filter(({ model }) => model.tool_call_ids === null);
  // A call that never ran has an estimated start, which can fall before the model call that asked for it.
  const earliest = silent[0] === requests.at(-1) ? undefined : silent[0];
  for (const call of tools.filter((tool) => unclaimed.has(tool))) {
    const before = silent.findLast(({ model }) => model.started_at <= call.started_at) ?? earliest;
    if (!before) return undefined;
    before.calls.push(call);
  }
  return requests;
}

function flawOf(call: ToolCall, isAnswered: boolean): Reason | undefined {
  if (call.arguments === null || (isAnswered && call.result === null && call.error === null)) return "no_content";
  if (!isObject(call.arguments)) return "malformed_call";
  return blocksOf(call.result)?.some((block) => MEDIA.has(block?.type)) ? "not_text" : undefined;
}

export function roundsOf(turn: DerivedTurn): Round[] | Reason {
  const { output, model_calls } = turn.trajectory;
  const { models, tools } = ownCalls(turn);
  // A workflow's answer without its agents' calls would teach a model to make up their results.
  if (models.length === 0 && tools.length === 0 && model_calls.length > 0) return "sub_agent";
  const flaw = tools.map((call) => flawOf(call, output !== null)).find(Boolean);
  if (flaw) return flaw;
  const requests = link(models, tools);
  if (!requests) return "unlinked_call";

  let count = 0;
  const numbered = (call: ToolCall): ToolUse => ({
    id: `call_${++count}`,
    call,
    arguments: call.arguments as JsonObject,
    reply: replyOf(call),
  });
  // Any other model call without tool calls failed and was tried again, or did not speak to the user.
  const rounds = requests
    .filter(({ calls }) => calls.length > 0)
    .map(({ model, calls }): Round => ({ model, text: model?.output ?? "", uses: calls.map(numbered) }));
  if (output === null) return rounds;
  const last = requests.at(-1);
  return [...rounds, { model: last?.calls.length === 0 ? last.model : undefined, text: output, uses: [] }];
}
