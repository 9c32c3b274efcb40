// The GenAI conventions' log records of one message each, which belong to the call whose span they name.
import { SPANWHEEL } from "../model/attributes.ts";
import type { Span } from "../otlp/span.ts";
import type { Message } from "./content/messages.ts";
import { fillIn } from "./duplicate-calls.ts";
import { isRecord } from "./log-records.ts";
import { dropStep, hasRole, type ModelStep, type Node } from "./steps.ts";

const MESSAGE = /^gen_ai\.(?:(?:system|user|assistant|tool)\.message|choice)$/;

export const isMessageEvent = (name: string): boolean => MESSAGE.test(name);
export const isMessageRecord = (span: Span): boolean => isMessageEvent(span.name) && isRecord(span);

/** A call that has this message as a span event, and nothing else. Read so, it outlasts the dropping of content. */
export function asCallWithEvent(record: Span): Span {
  const { name, endNs: timeNs, attributes } = record;
  const body = attributes.get(SPANWHEEL.logBody);
  const told = body ? new Map([...attributes, ["gen_ai.event.content", body]]) : attributes;
  return { ...record, events: [{ name, timeNs, attributes: told }] };
}

function inputOf(parts: [name: string, step: ModelStep][]): Message[] | undefined {
  // Dropped content leaves a whole round, with empty messages of the other roles.
  const messages = parts.flatMap(([name, step]) =>
    (step.inputMessages() ?? []).filter(({ role, parts }) => parts.length > 0 || name === `gen_ai.${role}.message`),
  );
  return messages.length > 0 ? messages : undefined;
}

/** Gives each call the messages of its records, unless it has its own. No such record is a call by itself. */
export function joinMessageRecords(nodes: Node[]): void {
  const all = nodes.filter(hasRole("model")).filter(({ span }) => isMessageRecord(span));
  for (const [call, records] of Map.groupBy(all, ({ parent }) => parent)) {
    const parts = records.map(({ span, step }): [string, ModelStep] => [span.name, step]);
    const [, last] = parts.findLast(([name]) => name === "gen_ai.choice") ?? parts.at(-1) ?? [];
    // Where content was dropped, this one states the prompt's hash.
    const holder = records.find(({ span }) => span.name === "gen_ai.system.message") ?? records[0];
    if (last && holder && call?.step && call.step.role !== "tool")
      fillIn(call, { ...holder, step: { ...last, inputMessages: () => inputOf(parts) } });
    for (const record of records) dropStep(record);
  }
}
