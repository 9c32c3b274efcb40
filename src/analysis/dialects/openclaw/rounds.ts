// What the next model call's history adds to the tool spans before it.

import { asObject, asText } from "../../../lib/json.ts";
import { isScriptsOwnError } from "../../../model/openclaw/code-mode.ts";
import { isCalledInside, isInnerCall } from "../../../model/openclaw/tool-search.ts";
import { latestRound, requestsIn } from "../../content/messages.ts";
import type { ToolReply, ToolRequest } from "../../content/parts.ts";
import type { ModelStep, Node, ToolStep } from "../../steps.ts";

/** Bounds the work for a model that asks for thousands of calls at once. */
const MAX_REQUESTS = 64;

function takeReply(step: ToolStep, reply: ToolReply | undefined): void {
  if (!reply) return;
  step.result = reply.result();
  step.resultFacts = reply.resultFacts;
  if (reply.isError) step.error ??= asText(step.result);
}

/** A script leaves no span. Its calls stand for it, unless it has an error of its own to be recovered with. */
function linkToScripts(inner: ToolStep[], requests: ToolRequest[], replies: Map<unknown, ToolReply>): void {
  const resumed = requests.find(({ name }) => name === "wait");
  const calls = Map.groupBy(inner, ({ callId }) => requests.find(({ id }) => isCalledInside(callId, id)) ?? resumed);
  for (const [script, steps] of calls) {
    const isOwn = isScriptsOwnError(script?.name, asObject(replies.get(script?.id)?.result()));
    // Under its own id a call answers no request.
    for (const step of steps) step.wrapperCallId = script?.id && !isOwn ? script.id : step.callId;
  }
}

function completeRound(tools: ToolStep[], asker: ModelStep | undefined, next: ModelStep | undefined): void {
  const inner = tools.filter(({ callId, wrapperCallId }) => isInnerCall(callId) && wrapperCallId === undefined);
  const bare = tools.filter(({ callId, result, resultFacts }) => callId && result === undefined && !resultFacts);
  if (inner.length + bare.length === 0) return;
  const round = latestRound(next?.inputMessages());
  const replies = new Map(round.replies.map((reply) => [reply.id, reply]));
  for (const step of bare) takeReply(step, replies.get(step.callId));
  const asked = requestsIn(asker?.outputMessages());
  linkToScripts(inner, (asked.length > 0 ? asked : round.requests).slice(0, MAX_REQUESTS), replies);
}

/** `run`'s children are in start order. */
export function completeRounds(run: Node): void {
  let [tools, asker]: [ToolStep[], ModelStep | undefined] = [[], undefined];
  for (const { step } of run.children) {
    if (step?.role === "tool") tools.push(step);
    if (step?.role !== "model") continue;
    completeRound(tools, asker, step);
    [tools, asker] = [[], step];
  }
  completeRound(tools, asker, undefined);
}
