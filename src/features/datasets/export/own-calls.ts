// Which calls of a turn belong to the agent's own conversation with its model.

import { type Message, requestsIn, userText } from "../../../analysis/content/messages.ts";
import type { DerivedTurn } from "../../../analysis/derive.ts";
import { buildSpanTree } from "../../../analysis/span-tree.ts";
import { hasRole, type Node, subtree } from "../../../analysis/steps.ts";
import type { ModelCall, ToolCall } from "../../../api/turns.ts";
import { byStart } from "../../../otlp/span.ts";

const isTool = hasRole("tool");

/** Without agent spans, only its messages show that a model call was made for a helper and not for the agent. */
function inMainThread(models: ModelCall[], nodes: Map<string | null, Node>, input: string | null): ModelCall[] {
  const messagesOf = (call: ModelCall | undefined): Message[] | undefined => {
    const step = nodes.get(call?.span_id ?? null)?.step;
    return step?.role === "model" ? step.inputMessages() : undefined;
  };
  const closing = messagesOf(models.at(-1));
  const answered = new Set(requestsIn(closing).map(({ id }) => id));
  const questions = new Set([undefined, input, userText(closing)]);
  return models.filter(
    (call) => call.tool_call_ids?.some((id) => answered.has(id)) || questions.has(userText(messagesOf(call))),
  );
}

/** Leaves out what sub-agents did, and what tools did for themselves. */
export function ownCalls({ trajectory, spans }: DerivedTurn): { models: ModelCall[]; tools: ToolCall[] } {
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
  return { models, tools: trajectory.tool_calls.filter((call) => isOwn(call) && !isForOthers(call)) };
}
