import { type Attributes, SpanKind, type SpanStatus, SpanStatusCode } from "@opentelemetry/api";
import { truncate } from "../../lib/text.ts";
import { GEN_AI, OPERATION, OTEL, SPANWHEEL } from "../attributes.ts";
import { exitingProgram } from "../command.ts";
import { EVIDENCE } from "../outcome.ts";
import { stablePromptHash } from "../prompt-hash.ts";
import { digestInPrompt } from "../release.ts";
import { captureJson, captureText, type Snapshot } from "./content.ts";
import type { Settings } from "./settings.ts";
import type { Ending, Facts, ModelFacts, ToolFacts, TurnFacts, Usage } from "./steps.ts";

/** A system prompt and a tool catalogue are far longer than a message, and come once a turn. */
const PREAMBLE_FACTOR = 8;
const MAX_ERROR_CHARS = 1000;
/** A model can invent a tool name of any length. */
const MAX_LABEL_CHARS = 512;

export const CONTENT_ATTRIBUTES: readonly string[] = [
  GEN_AI.inputMessages,
  GEN_AI.outputMessages,
  GEN_AI.systemInstructions,
  GEN_AI.toolDefinitions,
  GEN_AI.toolArguments,
  GEN_AI.toolResult,
];

export interface SpanDescription {
  name: string;
  kind: SpanKind;
  attributes: Attributes;
  status: SpanStatus;
}

interface Draft {
  operation: string;
  subject?: string;
  attributes: Attributes;
  content: Record<string, Snapshot | undefined>;
}

const textParts = (text: string): object[] => [{ type: "text", content: text }];
const message = (role: string, text: string | undefined): Snapshot | undefined =>
  text === undefined ? undefined : { value: [{ role, parts: textParts(text) }], cut: false };

const usageAttributes = (usage: Partial<Usage> | undefined): Attributes => ({
  [GEN_AI.inputTokens]: usage?.input,
  [GEN_AI.outputTokens]: usage?.output,
  [GEN_AI.cacheReadTokens]: usage?.cacheRead,
  [GEN_AI.cacheWriteTokens]: usage?.cacheWrite,
  [GEN_AI.reasoningTokens]: usage?.reasoning,
});

const draftTurn = (turn: TurnFacts): Draft => ({
  operation: OPERATION.agent,
  subject: turn.agentName,
  attributes: {
    [GEN_AI.agentName]: turn.agentName,
    [GEN_AI.conversationId]: turn.conversationId,
    [GEN_AI.provider]: turn.provider,
    [GEN_AI.requestModel]: turn.model,
    [OTEL.userId]: turn.userId,
    [SPANWHEEL.kind]: turn.kind,
    [SPANWHEEL.runId]: turn.runId,
    [SPANWHEEL.taskId]: turn.taskId,
    [SPANWHEEL.channel]: turn.channel,
    [SPANWHEEL.entryPath]: turn.entryPath,
    [SPANWHEEL.attempts]: turn.attempts,
    [SPANWHEEL.tools]: turn.toolNames,
    [SPANWHEEL.promptHash]: turn.systemPrompt && stablePromptHash(turn.systemPrompt),
    [SPANWHEEL.releaseDigest]: turn.systemPrompt && digestInPrompt(turn.systemPrompt),
    ...usageAttributes(turn.usage),
  },
  content: {
    [GEN_AI.inputMessages]: message("user", turn.input),
    [GEN_AI.outputMessages]: message("assistant", turn.output),
    [GEN_AI.systemInstructions]: turn.systemPrompt ? { value: textParts(turn.systemPrompt), cut: false } : undefined,
    [GEN_AI.toolDefinitions]: turn.toolDefinitions,
  },
});

const draftModel = (call: ModelFacts): Draft => ({
  operation: OPERATION.model,
  subject: call.model,
  attributes: {
    [GEN_AI.provider]: call.provider,
    [GEN_AI.requestModel]: call.model,
    [GEN_AI.responseModel]: call.responseModel,
    [GEN_AI.responseId]: call.responseId,
    [GEN_AI.finishReasons]: call.finishReason && [call.finishReason],
    ...usageAttributes(call.usage),
  },
  content: {
    [GEN_AI.outputMessages]: call.output && {
      value: [{ role: "assistant", parts: call.output.value, finish_reason: call.finishReason }],
      cut: call.output.cut,
    },
  },
});

const draftTool = (call: ToolFacts): Draft => ({
  operation: OPERATION.tool,
  subject: call.name,
  attributes: {
    [GEN_AI.toolName]: call.name,
    [GEN_AI.toolCallId]: call.callId,
    [SPANWHEEL.wrapperCallId]: call.wrapperCallId,
    [OTEL.executable]: call.command && exitingProgram(call.command),
  },
  content: { [GEN_AI.toolArguments]: call.arguments, [GEN_AI.toolResult]: call.result },
});

function draft(facts: Facts): Draft {
  if (facts.type === "turn") return draftTurn(facts);
  return facts.type === "model" ? draftModel(facts) : draftTool(facts);
}

function statusOf({ verdict, error, errorType, exitCode, httpStatus }: Ending, content: boolean): SpanStatus {
  if (verdict.outcome !== "failed")
    return { code: verdict.outcome === "ok" ? SpanStatusCode.OK : SpanStatusCode.UNSET };
  const code = SpanStatusCode.ERROR;
  if (content && error) return { code, message: captureText(error, MAX_ERROR_CHARS) };
  if (exitCode) return { code, message: `exit code ${exitCode}` };
  if (httpStatus) return { code, message: `HTTP ${httpStatus}` };
  return { code, message: errorType ?? EVIDENCE[verdict.evidence] };
}

const label = (text: string): string => truncate(text, MAX_LABEL_CHARS).toWellFormed();

/** The one place where facts become a span's name, attributes and status, and where content is let through or not. */
export function describeSpan(facts: Facts, settings: Pick<Settings, "content" | "maxContentChars">): SpanDescription {
  const { operation, subject, attributes: own, content } = draft(facts);
  const { verdict, errorType, exitCode, httpStatus } = facts.ending;
  const stated: Attributes = {
    [GEN_AI.operation]: operation,
    ...own,
    [SPANWHEEL.outcome]: verdict.outcome,
    [SPANWHEEL.evidence]: verdict.evidence,
    [OTEL.errorType]: verdict.outcome === "failed" ? (errorType ?? verdict.evidence) : undefined,
    [OTEL.exitCode]: exitCode,
    [OTEL.httpStatus]: httpStatus,
  };
  const attributes: Attributes = {};
  for (const [name, value] of Object.entries(stated)) {
    if (value !== undefined && value !== "") attributes[name] = typeof value === "string" ? label(value) : value;
  }
  for (const [name, value] of settings.content ? Object.entries(content) : []) {
    if (value?.value === undefined) continue;
    const isPreamble = name === GEN_AI.systemInstructions || name === GEN_AI.toolDefinitions;
    const { json, cut } = captureJson(value, settings.maxContentChars * (isPreamble ? PREAMBLE_FACTOR : 1));
    attributes[name] = json;
    if (cut) attributes[SPANWHEEL.truncated] = true;
  }
  return {
    name: label(subject ? `${operation} ${subject}` : operation),
    kind: facts.type === "model" ? SpanKind.CLIENT : SpanKind.INTERNAL,
    attributes,
    status: statusOf(facts.ending, settings.content),
  };
}
