// Reads a span's content for the last time, and states in attributes what outcomes need of it.

import { recoveredStep } from "../../analysis/calls-from-messages.ts";
import { withoutMemoryBlocks } from "../../analysis/content/memory-blocks.ts";
import {
  answerIn,
  closingText,
  latestRound,
  type Message,
  repliesIn,
  requestsIn,
  systemText,
} from "../../analysis/content/messages.ts";
import type { ToolReply, ToolRequest } from "../../analysis/content/parts.ts";
import { readSpan } from "../../analysis/dialects/index.ts";
import type { BareMessages, DroppedContent } from "../../analysis/dropped-content.ts";
import { flowOf } from "../../analysis/span-outcome.ts";
import type { OtherSpan, Step, ToolStep } from "../../analysis/steps.ts";
import { tokensOf } from "../../analysis/tokens.ts";
import { factsOfResult, programOf } from "../../analysis/tool-outcome.ts";
import type { RuleDefinition } from "../../api/rules.ts";
import { SPANWHEEL } from "../../model/attributes.ts";
import { stablePromptHash } from "../../model/prompt-hash.ts";
import { digestInPrompt } from "../../model/release.ts";
import type { Span } from "../../otlp/span.ts";

export type Findings = Record<string, string>;
type RulesOf = (tool: string) => RuleDefinition[];

function ending(step: ToolStep, rulesOf: RulesOf): Pick<DroppedContent, "is_error" | "result" | "program"> {
  const result = factsOfResult(step, rulesOf(step.name));
  // Of any other call the first word of its argument would be content. OpenClaw reports exec's exit code elsewhere.
  const ranProgram = Boolean(result?.exit_code ?? step.exitCode) || step.name === "exec";
  return {
    is_error: step.flagged?.evidence === "error_flag" || undefined,
    result,
    program: ranProgram ? programOf(step) : undefined,
  };
}

type Round = (messages: Message[]) => { requests: ToolRequest[]; replies: ToolReply[] };
/** In a model's own answer, replies are those of tools that the provider ran. */
const wholeAnswer: Round = (messages) => ({ requests: requestsIn(messages), replies: repliesIn(messages) });

/** One round of calls, which is all that is needed to rebuild one that left no span. */
function bareMessages(
  messages: Message[] | undefined,
  rulesOf: RulesOf,
  round: Round = latestRound,
): BareMessages | undefined {
  if (!messages) return undefined;
  const { requests, replies } = round(messages);
  const bare: BareMessages = [
    { role: "assistant", parts: requests.map(({ type, id, name, isHosted }) => ({ type, id, name, isHosted })) },
  ];
  if (messages[0]?.role !== "assistant") bare.unshift({ role: "user", parts: [] });
  if (replies.length === 0) return bare;
  const asked = new Map(requests.map((request) => [request.id ?? request.name, request]));
  const parts = replies.map((reply) => {
    const { type, id, name } = reply;
    const request = asked.get(id ?? name ?? "") ?? { name: name ?? "", arguments: undefined };
    return { type, id, name, ...ending(recoveredStep(request, reply), rulesOf) };
  });
  return [...bare, { role: "tool", parts }];
}

function whatRemains(meaning: Step | OtherSpan, rulesOf: RulesOf): DroppedContent {
  if (meaning.role === "other") return { output: bareMessages(meaning.messages?.(), rulesOf) };
  if (meaning.role === "tool") {
    return {
      name: meaning.isUnnamed ? undefined : meaning.name,
      call_id: meaning.callId,
      exit_code: meaning.exitCode,
      ...ending(meaning, rulesOf),
    };
  }
  const output = meaning.outputMessages();
  const answer = meaning.role === "agent" ? closingText(output) : answerIn(output);
  const answered = Boolean(answer) || meaning.hasDroppedAnswer;
  if (meaning.role === "agent")
    return { output: output && [], answered, tokens: tokensOf(meaning), name: meaning.name, frame: meaning.markedAs };
  return {
    input: bareMessages(meaning.inputMessages(), rulesOf),
    output: bareMessages(output, rulesOf, wholeAnswer),
    answered,
    tokens: tokensOf(meaning),
    model: /^[\w.:/@-]{1,128}$/.exec(meaning.model ?? "")?.[0],
    finish_reason: /^[\w.[\]-]{1,40}$/.exec(meaning.finishReason ?? "")?.[0],
  };
}

/** The names that a system prompt gives a turn, where the span does not state them. */
function promptIn({ attributes }: Span, meaning: Step | OtherSpan): Findings {
  if (meaning.role === "other" || meaning.role === "tool") return {};
  const prompt = meaning.systemPrompt?.() ?? systemText(meaning.inputMessages());
  if (prompt === undefined) return {};
  const names = {
    [SPANWHEEL.releaseDigest]: digestInPrompt(prompt),
    [SPANWHEEL.promptHash]: stablePromptHash(withoutMemoryBlocks(prompt)),
  };
  return Object.fromEntries(Object.entries(names).filter(([key, name]) => name && !attributes.has(key))) as Findings;
}

/** An exception that is no failure may be known by its message alone. */
function flowIn(span: Span, meaning: Step | OtherSpan | undefined): Findings {
  const flow = flowOf(span, meaning?.role === "other" ? undefined : meaning);
  if (!flow || span.attributes.has(SPANWHEEL.outcome)) return {};
  return { [SPANWHEEL.outcome]: "unknown", [SPANWHEEL.evidence]: flow };
}

/** Each span is read alone, so the way in which a turn's spans are batched makes no difference. */
export function summariseContent(span: Span, rulesOf: RulesOf): Findings {
  const meaning = readSpan(span)?.meaning;
  const remains = meaning ? { ...whatRemains(meaning, rulesOf), flagged: meaning.flagged } : {};
  return {
    ...(meaning && promptIn(span, meaning)),
    ...flowIn(span, meaning),
    [SPANWHEEL.contentDropped]: JSON.stringify(remains),
  };
}
