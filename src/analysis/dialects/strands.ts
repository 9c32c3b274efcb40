import { asText } from "../../lib/json.ts";
import { failed } from "../../model/outcome.ts";
import type { Span } from "../../otlp/span.ts";
import { readBlocks, readValue } from "../content/values.ts";
import type { Dialect, Step, ToolStep } from "../steps.ts";
import { tokensOf } from "../tokens.ts";
import { readDefinitions, readStep } from "./genai.ts";
import { choiceEvent } from "./genai-events.ts";

function completeTool(span: Span, step: ToolStep): ToolStep {
  const { attributes, events } = span;
  const called = events.find(({ name }) => name === "gen_ai.tool.message");
  const result = readBlocks(step.result ?? choiceEvent(span)?.attributes.get("message"));
  // A call to an unknown tool has status OK, and only this attribute tells.
  const hasFailed = (attributes.get("gen_ai.tool.status") ?? attributes.get("tool.status")) === "error";
  return {
    ...step,
    arguments: step.arguments ?? readValue(called?.attributes.get("content")),
    result,
    flagged: hasFailed ? failed("error_flag") : undefined,
    error: hasFailed && span.status !== "error" ? asText(result) : undefined,
  };
}

/** Scope and provider hold the service's name, so Strands is known by an attribute of its own. */
function read(span: Span): Step | undefined {
  const step = span.attributes.has("gen_ai.event.start_time") ? readStep(span) : undefined;
  if (!step) return undefined;
  step.okMeansReturned = true;
  if (step.role === "tool") return completeTool(span, step);
  if (step.role === "model") return { ...step, provider: undefined };
  return {
    ...step,
    provider: undefined,
    // An agent's totals run on over all its turns.
    ...tokensOf({}),
    toolDefinitions: () => step.toolDefinitions?.() ?? readDefinitions(span.attributes.get("gen_ai.agent.tools")),
  };
}

export const strands: Dialect = { name: "strands", read };
