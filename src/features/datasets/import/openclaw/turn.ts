import { asObject, asText, type JsonObject } from "../../../../lib/json.ts";
import { attemptEnding } from "../../../../model/openclaw/endings.ts";
import { lastMessage, ownText, textOf } from "../../../../model/openclaw/messages.ts";
import { Origin } from "../../../../model/openclaw/origin.ts";
import { CUT_OFF } from "../../../../model/recording/endings.ts";
import type { Ending, TurnFacts } from "../../../../model/recording/steps.ts";
import type { ToolUse } from "./calls.ts";
import type { Run } from "./runs.ts";
import type { Transcript } from "./transcripts.ts";

/** Older hosts say who sent a prompt only by how it begins. */
const TRIGGERS: [RegExp, string][] = [
  [/^(\[OpenClaw heartbeat poll\]|Read HEARTBEAT\.md)/, "heartbeat"],
  [/^Pre-compaction memory flush/, "memory"],
  [/^\[cron:/, "cron"],
];

function triggerOf(asked: JsonObject, prompt: string): string | undefined {
  const { kind, sourceTool } = { ...asObject(asked.provenance) };
  if (kind === "internal_system") return sourceTool === "cron" ? "cron" : "heartbeat";
  return TRIGGERS.find(([start]) => start.test(prompt))?.[1];
}

function endingOf(messages: JsonObject[], uses: ToolUse[]): Ending {
  const last = messages.at(-1);
  if (asObject(last?.__openclaw)?.beforeAgentRunBlocked) return attemptEnding({ messages, success: false });
  const ending = attemptEnding({ messages });
  const brokeOff = last?.role === "user" || uses.some(({ result }) => !result);
  return ending.verdict.evidence === "none" && brokeOff ? CUT_OFF : ending;
}

export function turnFacts(run: Run, uses: ToolUse[], { agentId, sessionKey, channel }: Transcript): TurnFacts {
  const messages = run.entries.map(({ message }) => message);
  const asked = messages[0]?.role === "user" ? messages[0] : {};
  const prompt = ownText(textOf(asked) ?? "");
  const trigger = triggerOf(asked, prompt);
  const origin = new Origin(run.runId ?? "", undefined);
  origin.learn({}, { agentId, sessionKey, channel, trigger, senderId: asObject(asked.__openclaw)?.senderId });
  const ending = endingOf(messages, uses);
  const answer = lastMessage(messages, "assistant") ?? {};
  return {
    ...origin.facts(),
    type: "turn",
    ending,
    conversationId: sessionKey ?? run.sessionId,
    // It qualifies a prompt's hash, and a transcript holds no system prompt.
    entryPath: undefined,
    provider: asText(answer.provider),
    model: asText(answer.model),
    input: origin.isPromptedByHost ? undefined : asText(prompt),
    output: ending.verdict.outcome === "ok" ? textOf(answer) : undefined,
  };
}
