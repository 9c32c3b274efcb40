// What one line of a Claude Code transcript says.
import { textOf } from "../../../../analysis/content/messages.ts";
import type { ToolReply } from "../../../../analysis/content/parts.ts";
import { asArray, asInteger, asObject, asText, type JsonObject } from "../../../../lib/json.ts";
import { asDisplayText } from "../../../../lib/text.ts";
import { failed, ok, unknown } from "../../../../model/outcome.ts";
import type { Ending } from "../../../../model/recording/steps.ts";
import { requiredTime } from "../records/values.ts";
import { answerIn, isPrompt, messageIn, type Said } from "./said.ts";

const INTERRUPTED = /^\[Request interrupted by user/;
const DENIED = /^The user doesn't want to/;
/** By a rule in the settings, or for want of anyone to ask. */
const BLOCKED = /^(<tool_use_error>)?(Permission (to use|for) .* (has been|was) denied|Claude requested permissions)/s;
/** What a user ran in the terminal, which no model is asked to answer. */
const LOCAL = /^<(local-command-\w+|bash-\w+)>/;
const ADDED = /<(system-reminder|ide_\w+)>.*?<\/\1>\s*/gs;

export interface Line {
  /** `context` is what Claude Code tells the model in the user's name. */
  is: "prompt" | "step" | "context" | "interruption";
  said: Said;
}

function endingOf(reply: ToolReply, line: JsonObject): Ending | undefined {
  const [details, permission] = [asObject(line.toolUseResult), asObject(line.permissionDecision)];
  const text = asDisplayText(reply.result() ?? "");
  if (details?.interrupted === true || (reply.isError && INTERRUPTED.test(text)))
    return { verdict: unknown("aborted") };
  if (!reply.isError) {
    if (details?.backgroundTaskId || details?.status === "async_launched") return { verdict: unknown("still_running") };
    // Claude Code flags each failure of its own tools, and only they give details. A file may well begin "Error".
    return details && ("stdout" in details || "file" in details) ? { verdict: ok("success_flag") } : undefined;
  }
  if (permission?.decision === "reject")
    return { verdict: String(permission.source).startsWith("user") ? unknown("denied") : failed("blocked") };
  // Older versions say so only in the result.
  if (DENIED.test(text)) return { verdict: unknown("denied") };
  if (BLOCKED.test(text)) return { verdict: failed("blocked") };
  const exitCode = asInteger(/^(?:Error: )?Exit code (\d+)/.exec(text)?.[1]);
  return exitCode ? { verdict: failed("exit_code"), exitCode } : undefined;
}

function promptIn(text: string): string {
  const tagged = (name: string): string | undefined =>
    new RegExp(`<command-${name}>(.*?)</command-${name}>`, "s").exec(text)?.[1];
  const command = text.startsWith("<command-") && tagged("name");
  return command ? `${command} ${tagged("args") ?? ""}`.trim() : text.replace(ADDED, "");
}

export interface Preamble {
  system?: string;
  tools?: unknown[];
}

/** Newer versions note the system prompt and the tools whenever these change. */
export function preambleIn(line: JsonObject): Preamble | undefined {
  const { type, systemPrompt, tools } = asObject(line.attachment) ?? {};
  if (type !== "prompt_snapshot") return undefined;
  return {
    system: asText(asArray(systemPrompt).filter(asText).join("\n\n")),
    ...(Array.isArray(tools) && { tools: tools.map((tool) => asObject(tool)?.schema ?? tool) }),
  };
}

/** Undefined for a line that no model wrote or read. */
export function readLine(line: JsonObject): Line | undefined {
  const fields = asObject(line.message) ?? {};
  const message = messageIn({ role: line.type, ...fields });
  if (!message) return undefined;
  const said: Said = { ...message, at: requiredTime(line.timestamp, "timestamp") };
  const text = textOf(said.parts) ?? "";
  if (said.role === "assistant") {
    if (line.isApiErrorMessage === true)
      return { is: "step", said: { ...said, parts: [], error: text || "API error" } };
    if (fields.model === "<synthetic>") return undefined;
    return { is: "step", said: { ...said, ...answerIn(fields), responseId: asText(fields.id) } };
  }
  if (!isPrompt(said)) {
    said.endings = new Map();
    for (const part of said.parts) {
      const ending = part.type === "reply" && endingOf(part, line);
      if (ending) said.endings.set(part, ending);
    }
    return { is: "step", said };
  }
  if (INTERRUPTED.test(text)) return { is: "interruption", said };
  if (line.isMeta === true || line.isCompactSummary === true || LOCAL.test(text)) return { is: "context", said };
  const prompt = promptIn(text);
  return { is: "prompt", said: { ...said, parts: prompt ? [{ type: "text", text: prompt }] : [] } };
}
