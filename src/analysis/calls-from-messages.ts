// Tool calls that left no span, rebuilt from what the model asked for and what it was told afterwards.
import { asText } from "../lib/json.ts";
import { failed } from "../model/outcome.ts";
import { latestRound, repliesIn } from "./content/messages.ts";
import type { ToolReply, ToolRequest } from "./content/parts.ts";
import type { RequestedCall } from "./match-tool-spans.ts";
import { latestInputOf, type Node, type NodeOf, type ToolStep } from "./steps.ts";

const keyOf = ({ id, name }: { id?: string; name?: string }): string | undefined => id ?? name;

/** Reads the spans that follow a model call only for as long as one of its requests lacks a reply. */
function findReplies(asks: RequestedCall[], nodes: Node[]): Map<RequestedCall, ToolReply> {
  const asksOf = Map.groupBy(asks, ({ model }): Node => model);
  const waiting = new Map<string | undefined, RequestedCall[]>();
  const replies = new Map<RequestedCall, ToolReply>();
  const hear = (heard: ToolReply[]): void => {
    for (const reply of heard) {
      const queue = waiting.get(keyOf(reply));
      const ask = queue?.pop();
      if (ask) replies.set(ask, reply);
      if (queue?.length === 0) waiting.delete(keyOf(reply));
    }
  };
  for (const node of nodes) {
    const model = node.step?.role === "model" ? node.step : undefined;
    if (waiting.size > 0) hear(latestRound(model ? latestInputOf(model) : node.other?.messages?.()).replies);
    const asked = Map.groupBy(asksOf.get(node) ?? [], ({ request }) => keyOf(request));
    for (const [key, queue] of asked) waiting.set(key, queue.reverse());
    // A tool that the provider runs has its result in the same answer.
    if (asked.size > 0) hear(repliesIn(model?.outputMessages()));
  }
  return replies;
}

export function recoveredStep(request: Omit<ToolRequest, "type">, reply: ToolReply | undefined): ToolStep {
  const result = reply?.result();
  return {
    role: "tool",
    isRecovered: true,
    name: request.name,
    callId: request.id,
    arguments: request.arguments,
    result,
    resultFacts: reply?.resultFacts,
    program: reply?.program,
    flagged: reply?.isError ? failed("error_flag") : undefined,
    error: reply?.isError ? asText(result) : undefined,
  };
}

/** It stands where its model call ended, on a span that says nothing. */
function recoveredCall({ request, model }: RequestedCall, reply: ToolReply | undefined): NodeOf<"tool"> {
  // Named one by one, since a stored span puts its `bytes` together when they are read.
  const { traceId, spanId, parentSpanId, name, kind, endNs, hasDropped, resource, scope } = model.span;
  return {
    span: {
      ...{ traceId, spanId, parentSpanId, name, kind, endNs, hasDropped, resource, scope },
      bytes: new Uint8Array(),
      startNs: model.span.endNs || model.span.startNs,
      status: "unset",
      statusMessage: "",
      attributes: new Map(),
      events: [],
    },
    step: recoveredStep(request, reply),
    parent: model,
    children: [],
  };
}

/** An MCP span holds no result unless it is told to, but the model was told one. */
export function recoverResults(asks: RequestedCall[], nodes: Node[]): void {
  const silent = asks.filter(
    ({ tool }) => tool?.step.isTransport && tool.step.result === undefined && !tool.step.resultFacts,
  );
  if (silent.length === 0) return;
  for (const [{ tool }, reply] of findReplies(silent, nodes)) {
    if (tool) Object.assign(tool.step, { result: reply.result(), resultFacts: reply.resultFacts });
  }
}

/** `nodes` are the turn's, in start order. */
export function recoverCalls(asks: RequestedCall[], nodes: Node[]): NodeOf<"tool">[] {
  if (asks.length === 0) return [];
  const replies = findReplies(asks, nodes);
  return asks.map((ask) => recoveredCall(ask, replies.get(ask)));
}
