// Content that the GenAI conventions put in span events: one event a message, or one that stands in for attributes.
import { asObject, asText, isObject, parseEmbedded } from "../../lib/json.ts";
import type { Attributes, Span, SpanEvent } from "../../otlp/span.ts";
import { finishReasonIn } from "../content/finish-reason.ts";
import { type Message, readMessages } from "../content/messages.ts";

const MESSAGE_EVENT = /^gen_ai\.(system|user|assistant|tool)\.message$/;
const CHOICE_EVENT = "gen_ai.choice";

/** The span's attributes or, if they have no such value, those of an event that has. */
export const holderOf = ({ attributes, events }: Span, key: string): Attributes =>
  (attributes.get(key) == null && events.findLast((event) => event.attributes.has(key))?.attributes) || attributes;

export const contentOf = (span: Span, key: string): unknown => holderOf(span, key).get(key) ?? undefined;

export const choiceEvent = ({ events }: Span): SpanEvent | undefined =>
  events.findLast(({ name }) => name === CHOICE_EVENT);

/** Content is a list of blocks as JSON, or text, which may well be other JSON. */
function blocksOrText(content: unknown): unknown {
  const parsed = parseEmbedded(content);
  return Array.isArray(parsed) && parsed.every(isObject) ? parsed : content;
}

function messageOf({ attributes }: SpanEvent, role: string): object {
  const body = asObject(parseEmbedded(attributes.get("gen_ai.event.content"))) ?? Object.fromEntries(attributes);
  const nested = asObject(parseEmbedded(body.message));
  const fields = nested && ("content" in nested || "tool_calls" in nested) ? nested : body;
  const content = blocksOrText(fields.content ?? fields.message);
  return {
    role,
    id: fields.tool_call_id ?? fields.id,
    content,
    tool_calls: parseEmbedded(fields.tool_calls ?? body.tool_calls),
  };
}

export function inputEvents({ events }: Span): Message[] | undefined {
  return readMessages(
    events.flatMap((event) => {
      const role = MESSAGE_EVENT.exec(event.name)?.[1];
      return role ? [messageOf(event, role)] : [];
    }),
  );
}

export function outputEvent(span: Span): Message[] | undefined {
  const event = choiceEvent(span);
  return event && readMessages(messageOf(event, "assistant"));
}

export function finishReasonEvent(span: Span): string | undefined {
  const attributes = choiceEvent(span)?.attributes;
  return asText(attributes?.get("finish_reason")) ?? finishReasonIn(attributes?.get("gen_ai.event.content"));
}
