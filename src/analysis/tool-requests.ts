// The tool calls that a turn's models asked for, set against its tool spans.

import { isObject } from "../lib/json.ts";
import { asksForTools } from "../model/finish-reason.ts";
import { recoverCalls, recoverResults } from "./calls-from-messages.ts";
import { endsWithReply, latestRound, requestsIn } from "./content/messages.ts";
import type { ToolRequest } from "./content/parts.ts";
import { pairWithSpans, type RequestedCall } from "./match-tool-spans.ts";
import { endedWithAnswer } from "./run-outcome.ts";
import { isFromRecorder } from "./span-outcome.ts";
import { hasRole, latestInputOf, type Node, type NodeOf } from "./steps.ts";

type Model = NodeOf<"model">;

export interface TracedRequests {
  recovered: NodeOf<"tool">[];
  /** Null where a model call's answer, or the id of a call in it, was not captured. */
  toolCallIds: Map<Node, string[] | null>;
}

/** Undefined when the answer was not captured, or was captured without the calls that it is said to hold. */
function statedRequests(model: Model): ToolRequest[] | undefined {
  const output = model.step.outputMessages();
  const requests = requestsIn(output);
  if (requests.length > 0 || model.span.status === "error" || endedWithAnswer(model)) return requests;
  return output && !asksForTools(model.step.finishReason) ? requests : undefined;
}

/** What a call asked for is also the end of the next call's history, unless an earlier call had asked for that. */
function fillFromHistories(models: Model[], requests: Map<Model, ToolRequest[] | undefined>): void {
  if (models.every((model, index) => requests.get(model) || index === models.length - 1)) return;
  const known = new Set(latestRound(models[0]?.step.inputMessages()).requests.map(({ id }) => id));
  for (const [index, model] of models.entries()) {
    const history = requests.get(model) ? undefined : latestInputOf(models[index + 1]?.step);
    if (endsWithReply(history)) {
      const asked = latestRound(history).requests;
      if (asked.some(({ id }) => id === undefined || !known.has(id))) requests.set(model, asked);
    }
    for (const { id } of requests.get(model) ?? []) known.add(id);
  }
}

/** Some libraries leave the id, the name or the argument names off a tool span. */
function completeSpan({ request, tool }: RequestedCall): void {
  if (!tool) return;
  const { step } = tool;
  step.callId ??= request.id;
  if (step.isUnnamed) step.name = request.name;
  if (!isObject(step.arguments) && step.wrapperCallId === undefined)
    step.arguments = request.arguments ?? step.arguments;
}

/** `nodes` are the turn's, in start order, and `speakers` the model calls of each of its agents. */
export function traceRequests(nodes: Node[], speakers: Model[][]): TracedRequests {
  const requests = new Map(nodes.filter(hasRole("model")).map((model) => [model, statedRequests(model)]));
  for (const models of speakers) fillFromHistories(models, requests);
  const asksOf = [...requests].map(([model, asked]) => ({
    model,
    asks: asked?.map((request): RequestedCall => ({ request, model })),
  }));
  const asks = asksOf.flatMap((of) => of.asks ?? []);
  if (asks.length > 0) pairWithSpans(asks, nodes.filter(hasRole("tool")));
  for (const ask of asks) completeSpan(ask);
  recoverResults(asks, nodes);

  const toolCallIds: TracedRequests["toolCallIds"] = new Map();
  for (const { model, asks } of asksOf) {
    const ids = asks?.map(({ request, tool }) => tool?.step.callId ?? request.id);
    toolCallIds.set(model, ids?.every((id) => id !== undefined) ? ids : null);
  }
  // Our recorders see every call, and a turn's calls must not depend on whether they record content.
  const missing = asks.filter(({ tool, model }) => !tool && !isFromRecorder(model.span));
  return { recovered: recoverCalls(missing, nodes), toolCallIds };
}
