// Qwen Code's spans follow the GenAI conventions. Each of its log records is written in the span of its call.
import { asObject, asText } from "../../../lib/json.ts";
import { failed, ok } from "../../../model/outcome.ts";
import type { LogRecord, Place } from "../../../otlp/logs.ts";
import type { Span } from "../../../otlp/span.ts";
import { fillIn } from "../../duplicate-calls.ts";
import { isRecord } from "../../log-records.ts";
import { type Dialect, dropStep, hasRole, type Node, type OtherSpan, type Step } from "../../steps.ts";
import { readStep } from "../genai.ts";
import { exitCodeIn, readerOf, SHELL, tokensOn } from "./gemini-records.ts";
import { flagOn, inItsSpan, lasting, taskIn } from "./records.ts";

const PREFIX = "qwen-code.";
const ASIDE = /^(side-query:|(prompt_suggestion|forked_query|speculation)$)/;
const BLOCKED = /^(\w+_denied|pre_hook_blocked|plan_mode_blocked)$/;

const isAside = ({ attributes }: Span): boolean =>
  ASIDE.test(String(attributes.get("qwen-code.prompt_id") ?? attributes.get("prompt_id")));

const place = (record: LogRecord): Place | undefined =>
  readerOf(PREFIX, record.name) && lasting(inItsSpan(record.name, record), record);

function read(span: Span): Step | OtherSpan | undefined {
  if (!span.name.startsWith(PREFIX)) return undefined;
  const step = isRecord(span) ? readerOf(PREFIX, span.name)?.(span) : readStep(span);
  if (step?.role === "model") return { ...step, ...tokensOn(span.attributes), isAside: isAside(span) };
  if (isRecord(span)) return step;
  if (step?.role !== "tool") return step ?? { role: "other" };
  if (BLOCKED.test(String(span.attributes.get("tool.failure_kind")))) return { ...step, flagged: failed("blocked") };
  // A command that exits with any other code is reported as a failure.
  const exitCode = step.name === SHELL ? exitCodeIn(asText(asObject(step.result)?.output)) : undefined;
  return { ...step, exitCode, flagged: flagOn(span, "success") ? ok("success_flag") : undefined };
}

function arrange(nodes: Node[]): void {
  for (const node of nodes.filter(({ span }) => isRecord(span))) {
    const { span, step, parent } = node;
    if (parent && parent.step?.role === step?.role) fillIn(parent, node);
    else if (step?.role === "agent" || span.name === "qwen-code.api_request") dropStep(node);
  }
  // A sub-agent's first message holds much else besides its task.
  for (const { step, parent } of nodes.filter(hasRole("agent")))
    if (parent?.step?.role === "tool") step.inputMessages = () => taskIn(parent);
}

export const qwenCode: Dialect = { name: "qwen-code", place, read, arrange };
