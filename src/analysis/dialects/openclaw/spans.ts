// The spans of OpenClaw's own exporter, the diagnostics-otel plugin.

import { asInteger, asText } from "../../../lib/json.ts";
import { GEN_AI } from "../../../model/attributes.ts";
import { ownText } from "../../../model/openclaw/messages.ts";
import { failed, unknown, type Verdict } from "../../../model/outcome.ts";
import type { Span } from "../../../otlp/span.ts";
import { type Message, readMessages } from "../../content/messages.ts";
import { readValue } from "../../content/values.ts";
import type { AgentStep, Dialect, ModelStep, OtherSpan, Step, ToolStep } from "../../steps.ts";
import { readModel, readTool } from "../genai.ts";
import { arrangeRuns } from "./runs.ts";
import { arrangeTools } from "./tools.ts";

/** The plugin keeps the first so many messages of a history, which loses the current turn. */
const MAX_MESSAGES = 200;
const INJECTED_CONTEXT = "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>";
const ENDINGS = new Map<unknown, Verdict>([
  ["error", failed("run_error")],
  ["blocked", failed("blocked")],
  ["aborted", unknown("aborted")],
]);

const field = ({ attributes }: Span, name: string): unknown => attributes.get(`openclaw.${name}`);

function runOf(span: Span): AgentStep {
  const [outcome, trigger] = [field(span, "outcome"), field(span, "trigger")];
  // A run that is still open when the gateway stops is closed without an outcome.
  const wasCutOff = outcome === undefined && span.status !== "error";
  return {
    role: "agent",
    flagged: wasCutOff ? unknown("cut_off") : ENDINGS.get(outcome),
    error: asText(field(span, "error")),
    kind: trigger === "cron" ? "cron" : trigger === "heartbeat" || trigger === "memory" ? "heartbeat" : undefined,
    channel: asText(field(span, "channel")),
    provider: asText(field(span, "provider")),
    model: asText(field(span, "model")),
    inputMessages: () => undefined,
    outputMessages: () => undefined,
  };
}

function withoutHostText({ role, parts }: Message): Message {
  if (role !== "user") return { role, parts };
  const own = parts
    .map((part) => (part.type === "text" ? { ...part, text: ownText(part.text) } : part))
    .filter((part) => part.type !== "text" || !part.text.startsWith(INJECTED_CONTEXT));
  return { role, parts: own };
}

function modelOf(span: Span): ModelStep {
  const step = readModel(span);
  const sent = asInteger(field(span, "model_call.prompt.input_messages_count"));
  return {
    ...step,
    truncated: (sent ?? 0) > MAX_MESSAGES && span.attributes.has(GEN_AI.inputMessages),
    inputMessages() {
      // Only the host's own copy says which tool results are errors.
      const messages = readMessages(field(span, "content.input_messages")) ?? step.inputMessages() ?? [];
      const isWhole = sent === undefined ? messages.length < MAX_MESSAGES : messages.length >= sent;
      return isWhole ? messages.map(withoutHostText).filter(({ parts }) => parts.length > 0) : undefined;
    },
    outputMessages: () => step.outputMessages() ?? readMessages(field(span, "content.output_messages"), "assistant"),
  };
}

function toolOf(span: Span): ToolStep {
  const step = readTool(span);
  const isBlocked = field(span, "outcome") === "blocked";
  return {
    ...step,
    name: asText(field(span, "toolName")) ?? step.name,
    arguments: step.arguments ?? readValue(field(span, "content.tool_input")),
    result: step.result ?? readValue(field(span, "content.tool_output")),
    flagged: isBlocked ? failed("blocked") : undefined,
    error: isBlocked ? asText(field(span, "deniedReason")) : undefined,
  };
}

function read(span: Span): Step | OtherSpan | undefined {
  // With the latest GenAI conventions switched on, a model call is named after its operation.
  if (span.name === "openclaw.model.call" || span.attributes.has("openclaw.model_call.observation_unit")) {
    return modelOf(span);
  }
  if (!span.name.startsWith("openclaw.")) return undefined;
  if (span.name === "openclaw.run") return runOf(span);
  return span.name === "openclaw.tool.execution" ? toolOf(span) : { role: "other" };
}

export const diagnosticsOtel: Dialect = {
  name: "diagnostics-otel",
  read,
  arrange(nodes) {
    arrangeTools(nodes);
    arrangeRuns(nodes);
  },
};
