// The log records of Gemini CLI, and of Qwen Code, which began as its fork.
import { asInteger, asObject, asText, parseEmbedded } from "../../../lib/json.ts";
import { failed, ok, unknown, type Verdict } from "../../../model/outcome.ts";
import type { Span } from "../../../otlp/span.ts";
import { endOfHistory } from "../../content/history-end.ts";
import { type Message, readMessages } from "../../content/messages.ts";
import { readValue } from "../../content/values.ts";
import type { ModelStep, Step, ToolStep } from "../../steps.ts";
import { tokenReader } from "../../tokens.ts";
import { contentOn, flagOn, modelCall, promptOn, saidBy } from "./records.ts";

export const SHELL = "run_shell_command";

export const tokensOn = tokenReader({
  inputTokens: ["input_token_count"],
  outputTokens: ["output_token_count"],
  cacheReadTokens: ["cached_content_token_count"],
  reasoningTokens: ["thoughts_token_count"],
  total: ["total_token_count"],
});

/** Gemini CLI gives the chunks of a stream, and Qwen Code the text. */
function answerOn(span: Span): Message[] | undefined {
  const text = contentOn(span, "response_text");
  if (!text || !/^\[?\{.*"candidates"/s.test(text.slice(0, 2000))) return saidBy("assistant", text);
  const parts: Message["parts"] = [];
  for (const part of (readMessages(text) ?? []).flatMap((message) => message.parts)) {
    const last = parts.at(-1);
    if (last?.type === "text" && part.type === "text") last.text += part.text;
    else parts.push(part);
  }
  return [{ role: "assistant", parts }];
}

function responseOf(span: Span): ModelStep {
  const { attributes } = span;
  const reasons = attributes.get("finish_reasons");
  return modelCall({
    model: asText(attributes.get("model")),
    finishReason: asText(Array.isArray(reasons) ? reasons.at(-1) : reasons),
    outputMessages: () => answerOn(span),
    ...tokensOn(attributes),
  });
}

function refusalOn({ attributes }: Span): Verdict | undefined {
  if (/^(policy_violation|execution_denied)$/.test(String(attributes.get("error_type")))) return failed("blocked");
  // Under an editor neither states a decision.
  const isCancelled = attributes.get("status") === "cancelled";
  const isDenied =
    attributes.get("decision") === "reject" ||
    (isCancelled && attributes.get("execution_status") === "not_started") ||
    /^Tool "[^"]*" was canceled by the user/.test(String(attributes.get("error")));
  return isDenied ? unknown("denied") : isCancelled ? unknown("aborted") : undefined;
}

function toolOf(span: Span): ToolStep {
  const { attributes } = span;
  const name = asText(attributes.get("function_name")) ?? "tool";
  const [success, error] = [flagOn(span, "success"), asText(attributes.get("error"))];
  const exitCode = asObject(parseEmbedded(attributes.get("metadata")))?.exitCode ?? exitCodeIn(error);
  const ending =
    success === false ? failed("success_flag") : success && name !== SHELL ? ok("success_flag") : undefined;
  return {
    role: "tool",
    name,
    callId: asText(attributes.get("call_id")),
    arguments: readValue(attributes.get("function_args") ?? undefined),
    exitCode: asInteger(exitCode),
    flagged: refusalOn(span) ?? ending,
    error,
  };
}

/** In the report of a command, the last such line is the shell tool's own. */
export const exitCodeIn = (report = ""): number | undefined =>
  asInteger([...report.slice(-2000).matchAll(/^Exit Code: (-?\d+)$/gm)].at(-1)?.[1]);

const READERS: Record<string, (span: Span) => Step> = {
  user_prompt: (span) => promptOn(span, "prompt"),
  api_request: ({ attributes }) =>
    modelCall({
      inputMessages: () => readMessages(attributes.get("request_text")),
      latestInput: () => endOfHistory(attributes, "request_text"),
    }),
  api_response: responseOf,
  api_error: ({ attributes }) =>
    modelCall({
      model: asText(attributes.get("model") ?? attributes.get("model_name")),
      flagged: failed("model_error"),
      error: asText(attributes.get("error") ?? attributes.get("error.message")),
    }),
  tool_call: toolOf,
};

/** How to read a record of this name, if it is one that tells of the agent's work. */
export function readerOf(prefix: string, name: string): ((span: Span) => Step) | undefined {
  const kind = name.slice(prefix.length);
  return name.startsWith(prefix) && Object.hasOwn(READERS, kind) ? READERS[kind] : undefined;
}
