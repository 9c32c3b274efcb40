// LiveKit Agents. One span covers a whole voice session, and each reply of the agent is a turn inside it.
import { asText } from "../../lib/json.ts";
import { failed, ok } from "../../model/outcome.ts";
import type { Span } from "../../otlp/span.ts";
import { answerFrom, readMessages } from "../content/messages.ts";
import { readValue } from "../content/values.ts";
import type { AgentStep, Dialect, OtherSpan, Step, ToolStep } from "../steps.ts";
import { readAgent, readModel, readStep, readTool } from "./genai.ts";

/** Newer releases put whatever may be personal under `lk.pii`. */
const field = ({ attributes }: Span, name: string): unknown =>
  attributes.get(`lk.pii.${name}`) ?? attributes.get(`lk.${name}`);

function turnOf(span: Span): AgentStep {
  const step = readAgent(span);
  return {
    ...step,
    // The reply that follows a tool call is a span of its own, with the same speech.
    attemptOf: asText(field(span, "speech_id")),
    isSequel: field(span, "parent_generation_id") !== undefined,
    inputMessages: () => readMessages(field(span, "user_input"), "user") ?? step.inputMessages(),
    outputMessages: () => answerFrom(asText(field(span, "response.text"))) ?? step.outputMessages(),
  };
}

function toolOf(span: Span): ToolStep {
  const step = readTool(span);
  const isError = field(span, "function_tool.is_error");
  return {
    ...step,
    name: asText(field(span, "function_tool.name")) ?? step.name,
    callId: asText(field(span, "function_tool.id")) ?? step.callId,
    arguments: readValue(field(span, "function_tool.arguments")) ?? step.arguments,
    result: readValue(field(span, "function_tool.output")) ?? step.result,
    flagged: isError === undefined ? undefined : isError ? failed("error_flag") : ok("success_flag"),
  };
}

function read(span: Span): Step | OtherSpan | undefined {
  if (span.scope.name !== "livekit-agents") return undefined;
  if (span.name === "agent_turn" || span.name === "assistant_turn") return turnOf(span);
  if (span.name === "function_tool") return toolOf(span);
  if (span.name === "llm_request") return readModel(span);
  // Speech is recognised and made by models too, and those are no model calls of the agent.
  const step = /^(stt|tts|eou)_/.test(span.name) ? undefined : readStep(span);
  return step && step.role !== "agent" ? step : { role: "other" };
}

export const liveKit: Dialect = { name: "livekit", read };
