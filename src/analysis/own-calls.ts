// Which calls of a turn belong to the agent's own conversation with its model.

import type { ModelCall, ToolCall } from "../api/turns.ts";
import { byStart } from "../otlp/span.ts";
import { type Message, requestsIn, userText } from "./content/messages.ts";
import type { DerivedTurn } from "./derive.ts";
import { buildSpanTree } from "./span-tree.ts";
import { hasRole, type Node, subtree } from "./steps.ts";

const isTool = hasRole("tool");

function messagesSentIn(call: ModelCall | undefined, nodes: Map<string | null, Node>): Message[] | undefined {
  const step = nodes.get(call?.span_id ?? null)?.step;
  return step?.role === "model" ? step.inputMessages() : undefined;
}

export interface OwnCalls {
  models: ModelCall[];
  tools: ToolCall[];
  /** What the first of these model calls was sent. */
  opening(): Message[] | undefined;
}

/** Without agent spans, only its messages show that a model call was made for a helper and not for the agent. */
function inMainThread(models: ModelCall[], nodes: Map<string | null, Node>, input: string | null): ModelCall[] {
  const closing = messagesSentIn(models.at(-1), nodes);
  const answered = new Set(requestsIn(closing).map(({ id }) => id));
  const questions = new Set([undefined, input, userText(closing)]);
  return models.filter(
    (call) =>
      call.tool_call_ids?.some((id) => answered.has(id)) || questions.has(userText(messagesSentIn(call, nodes))),
  );
}

/** Leaves out what sub-agents did, and what tools did for themselves. */
export function ownCalls({ trajectory, spans }: DerivedTurn): OwnCalls {
  const reached = buildSpanTree(spans.toSorted(byStart)).flatMap((top) => subtree(top, (node) => !isTool(node)));
  const nodes = new Map<string | null, Node>(reached.map((node) => [node.span.spanId, node]));
  const isOwn = ({ sub_agent, span_id }: ModelCall | ToolCall): boolean =>
    sub_agent === null && (span_id === null || nodes.has(span_id));
  const models = inMainThread(trajectory.model_calls.filter(isOwn), nodes, trajectory.input);

  const kept = new Set(models);
  const askedByAgent = new Set(models.flatMap(({ tool_call_ids }) => tool_call_ids ?? []));
  const askedByOthers = new Set(trajectory.model_calls.flatMap((call) => (kept.has(call) ? [] : call.tool_call_ids)));
  const isForOthers = ({ call_id }: ToolCall): boolean =>
    call_id !== null && askedByOthers.has(call_id) && !askedByAgent.has(call_id);
  const tools = trajectory.tool_calls.filter((call) => isOwn(call) && !isForOthers(call));
  return { models, tools, opening: () => messagesSentIn(models[0], nodes) };
}
