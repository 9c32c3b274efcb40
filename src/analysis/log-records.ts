// The spans that were log records: where they are put on arrival, and how they join the spans around them.
import { hash } from "node:crypto";
import { asText } from "../lib/json.ts";
import { SPANWHEEL } from "../model/attributes.ts";
import type { Place } from "../otlp/logs.ts";
import type { Span } from "../otlp/span.ts";
import type { Node } from "./steps.ts";

/** The parent of a record that belongs to whichever prompt came last before it. No span has this id. */
const LAST_PROMPT = "ffffffffffffffff";
export const CALL_DETAILS = "gen_ai.client.inference.operation.details";

export const isRecord = (span: Span): boolean => span.attributes.has(SPANWHEEL.logRecord);

/** In a trace that `ids` name, where each prompt opens a turn. Undefined without such ids. */
export function inConversation(name: string, ids: unknown[], isPrompt: boolean): Place | undefined {
  if (!ids.some(asText)) return undefined;
  const traceId = hash("sha256", JSON.stringify([name.split(".", 1), ids])).slice(0, 32);
  return { name, traceId, parentSpanId: isPrompt ? null : LAST_PROMPT };
}

export const byEnd = (a: Node, b: Node): number => Number(a.span.endNs - b.span.endNs);

/** Gives each record that waits for one its prompt, whose turn then lasts until its last step. */
export function promptsOf(nodes: Node[]): Map<Node, Node> {
  const prompts = new Map<Node, Node>();
  if (!nodes.some(({ span }) => span.parentSpanId === LAST_PROMPT)) return prompts;
  let prompt: Node | undefined;
  for (const node of nodes.filter(({ span }) => isRecord(span)).sort(byEnd)) {
    if (node.span.parentSpanId === null) prompt = node;
    else if (prompt && node.span.parentSpanId === LAST_PROMPT) {
      prompts.set(node, prompt);
      // A record that is no step, such as that of a resumed session, may come days later.
      if (node.step) prompt.endNs = node.span.endNs;
    }
  }
  return prompts;
}
