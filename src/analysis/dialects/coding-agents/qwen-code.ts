// Qwen Code's spans follow the GenAI conventions. Each of its log records is written in the span of its call.
import { asObject, asText } from "../../../lib/json.ts";
import { ok } from "../../../model/outcome.ts";
import type { LogRecord, Place } from "../../../otlp/logs.ts";
import type { Span } from "../../../otlp/span.ts";
import { fillIn } from "../../duplicate-calls.ts";
import { isRecord } from "../../log-records.ts";
import { type Dialect, dropStep, type Node, type OtherSpan, type Step } from "../../steps.ts";
import { readStep } from "../genai.ts";
import { exitCodeIn, readerOf, SHELL, tokensOn } from "./gemini-records.ts";
import { flagOn, inItsSpan, lasting } from "./records.ts";

const PREFIX = "qwen-code.";

const place = (record: LogRecord): Place | undefined =>
  readerOf(PREFIX, record.name) && lasting(inItsSpan(record.name, record), record);

function read(span: Span): Step | OtherSpan | undefined {
  if (!span.name.startsWith(PREFIX)) return undefined;
  if (isRecord(span)) return readerOf(PREFIX, span.name)?.(span);
  const step = readStep(span);
  if (step?.role === "model") return { ...step, ...tokensOn(span.attributes) };
  if (step?.role !== "tool") return step ?? { role: "other" };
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
}

export const qwenCode: Dialect = { name: "qwen-code", place, read, arrange };
