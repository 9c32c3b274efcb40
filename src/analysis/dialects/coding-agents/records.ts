// What the coding agents' log records have in common.
import { asInteger, asObject, asText } from "../../../lib/json.ts";
import type { LogRecord, Place } from "../../../otlp/logs.ts";
import type { Span } from "../../../otlp/span.ts";
import { readMessages } from "../../content/messages.ts";
import { fillIn } from "../../duplicate-calls.ts";
import { byEnd, isRecord } from "../../log-records.ts";
import { type AgentStep, dropStep, type ModelStep, type Node } from "../../steps.ts";

const REDACTED = /^[<[]REDACTED[>\]]$/;

/** Undefined where the agent left the text out. */
export const contentOn = ({ attributes }: Span, key: string): string | undefined => {
  const text = asText(attributes.get(key));
  return text && REDACTED.test(text) ? undefined : text;
};

/** Some send a flag as text. */
export function flagOn({ attributes }: Pick<Span, "attributes">, key: string): boolean | undefined {
  const text = String(attributes.get(key));
  return text === "true" || text === "false" ? text === "true" : undefined;
}

export const lasting = (place: Place | undefined, { attributes }: LogRecord): Place | undefined =>
  place && { ...place, durationMs: Math.max(0, asInteger(attributes.get("duration_ms")) ?? 0) };

export const inItsSpan = (name: string, { context }: LogRecord): Place | undefined =>
  context && { name, traceId: context.traceId, parentSpanId: context.spanId };

const NO_MESSAGES = { inputMessages: () => undefined, outputMessages: () => undefined };

export const modelCall = (known: Partial<ModelStep>): ModelStep => ({ role: "model", ...NO_MESSAGES, ...known });

/** The text is wrapped, or a prompt that looks like JSON would be read as messages. */
export const saidBy = (role: string, text: string | undefined): ReturnType<typeof readMessages> =>
  text === undefined ? undefined : readMessages({ role, content: text });

export const agentRun = (known: Partial<AgentStep>): AgentStep => ({ role: "agent", ...NO_MESSAGES, ...known });

/** What the tool call that started a sub-agent asked of it. */
export const taskIn = (tool: Node | undefined): ReturnType<typeof readMessages> =>
  saidBy("user", tool?.step?.role === "tool" ? asText(asObject(tool.step.arguments)?.prompt) : undefined);

export const promptOn = (span: Span, key: string): AgentStep =>
  agentRun({ inputMessages: () => saidBy("user", contentOn(span, key)) });

/** Makes one call of each record and the first other account that has its key, which is a span where there is one. */
export function joinByKey(calls: Node[], keyOf: (call: Node) => string | undefined): void {
  for (const [key, alike] of Map.groupBy(calls, keyOf)) {
    const { records = [], spans = [] } = Object.groupBy(alike, ({ span }) => (isRecord(span) ? "records" : "spans"));
    for (const [at, span] of spans.entries()) {
      const record = records[at];
      if (key !== undefined && record) fillIn(span, record);
    }
  }
}

/** Adds each record that tells only a part of a model call to the call before it, or to the one after. */
export function joinParts(nodes: Node[], isPart: (node: Node) => boolean, side: "before" | "after"): void {
  const calls = nodes.filter(({ step }) => step?.role === "model").sort(byEnd);
  let whole: Node | undefined;
  for (const call of side === "before" ? calls : calls.toReversed()) {
    if (!isPart(call)) whole = call;
    else if (whole && whole.parent === call.parent) fillIn(whole, call);
    else dropStep(call);
  }
}

export const textOn = ({ span }: Node, key: string): string | undefined => asText(span.attributes.get(key));

/** Sub-agents and side calls run at the same time, so only records that agree on these keys can be of one call. */
export const lanesOf = (nodes: Node[], ...keys: string[]): Node[][] => [
  ...Map.groupBy(nodes, (node) => JSON.stringify(keys.map((key) => textOn(node, key)))).values(),
];

/** Records come as a flat list. This puts an agent's own below it, which then lasts until the last of them. */
export function adopt(agent: Node, own: Node[]): void {
  const { parent } = agent;
  for (const node of own) {
    // Only from beside it, which cannot make a loop.
    if (node === agent || node.parent !== parent) continue;
    node.parent = agent;
    agent.children.push(node);
    if (node.span.endNs > (agent.endNs ?? agent.span.endNs)) agent.endNs = node.span.endNs;
  }
  if (parent) parent.children = parent.children.filter((child) => child.parent === parent);
}
