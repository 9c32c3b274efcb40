// One turn of a conversation as spans: its root, a call for each answer, and one for each tool that was asked for.
import { SpanKind, SpanStatusCode } from "@opentelemetry/api";
import { answerIn, textOf } from "../../../../analysis/content/messages.ts";
import type { ToolReply, ToolRequest } from "../../../../analysis/content/parts.ts";
import { readValue } from "../../../../analysis/content/values.ts";
import type { JsonObject } from "../../../../lib/json.ts";
import { asDisplayText } from "../../../../lib/text.ts";
import { GEN_AI, OPERATION, OTEL, SPANWHEEL } from "../../../../model/attributes.ts";
import { exitingProgram } from "../../../../model/command.ts";
import { failed, ok, type Verdict } from "../../../../model/outcome.ts";
import { stablePromptHash } from "../../../../model/prompt-hash.ts";
import type { Ending } from "../../../../model/recording/steps.ts";
import { readResult } from "../../../../model/result.ts";
import { type SpanDraft, spanIdFrom } from "../build-spans.ts";
import { attributesOf } from "../record-format.ts";
import type { History } from "./history.ts";
import { messageJson, type Said, usageAttributes } from "./said.ts";

export interface ChatTurn {
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  history: History;
  /** The user's messages, and all that followed them. */
  asked: Said[];
  steps: Said[];
  system?: string;
  tools?: unknown[];
  provider?: string;
  /** Only where the messages do not show it. */
  verdict?: Verdict;
  /** For the root. */
  attributes: JsonObject;
}

export interface ToolUse {
  request: ToolRequest;
  spanId: string;
  start: number;
  reply?: ToolReply;
  replied?: Said;
}

/** Ids may be missing or repeat, so a reply goes to the earliest open request that it can be for. */
export function toolUsesOf({ spanId, steps }: Pick<ChatTurn, "spanId" | "steps">): ToolUse[] {
  const uses: ToolUse[] = [];
  const open = new Set<ToolUse>();
  for (const said of steps) {
    for (const part of said.parts) {
      if (part.type === "request") {
        const use = { request: part, spanId: spanIdFrom(spanId, "tool", uses.length), start: said.at };
        uses.push(use);
        open.add(use);
      } else if (part.type === "reply") {
        const isFor = ({ request: { id, name } }: ToolUse): boolean =>
          id && part.id ? id === part.id : (part.name ?? name) === name;
        const use = open.values().find(isFor);
        if (use) open.delete(Object.assign(use, { reply: part, replied: said }));
      }
    }
  }
  return uses;
}

const stated = (verdict: Verdict | undefined): JsonObject => ({
  [SPANWHEEL.outcome]: verdict?.outcome,
  [SPANWHEEL.evidence]: verdict?.evidence,
});

/** With its result on the span, a call is judged as any other is, and by the operator's rules. */
function endingOf({ request, reply, replied }: ToolUse, content: boolean): Ending | undefined {
  if (!reply) return undefined;
  const known = replied?.endings?.get(reply) ?? (reply.isError ? { verdict: failed("error_flag") } : undefined);
  if (known || content) return known;
  return readResult(readValue(reply.result()), request.name, request.arguments);
}

function toolDraft(use: ToolUse, content: boolean): Omit<SpanDraft, "traceId"> {
  const { request, reply, replied, spanId, start } = use;
  const ending = endingOf(use, content);
  const result = reply && content ? asDisplayText(reply.result() ?? "") : undefined;
  const { command } = { ...(request.arguments as JsonObject | undefined) };
  const hasFailed = ending?.verdict.outcome === "failed";
  return {
    spanId,
    name: `${OPERATION.tool} ${request.name}`,
    start,
    end: replied?.at ?? start,
    status: reply && (hasFailed ? { code: SpanStatusCode.ERROR, message: result } : { code: SpanStatusCode.OK }),
    attributes: attributesOf({
      // In OpenInference's terms status OK says only that the tool returned, which is all that a log shows.
      "openinference.span.kind": "TOOL",
      "tool.name": request.name,
      "tool.id": request.id,
      "input.value": content && request.arguments !== undefined ? asDisplayText(request.arguments) : undefined,
      "output.value": result,
      ...stated(ending?.verdict),
      [OTEL.exitCode]: ending?.exitCode,
      [OTEL.executable]: ending?.exitCode && typeof command === "string" ? exitingProgram(command) : undefined,
    }),
  };
}

function modelDrafts(turn: ChatTurn, content: boolean): Omit<SpanDraft, "traceId">[] {
  const { spanId, history, asked, steps, provider } = turn;
  const first = steps.findIndex(({ role }) => role === "assistant");
  return steps.flatMap((said, index) => {
    if (said.role !== "assistant" || said.isQuoted) return [];
    const { model, error, finishReason } = said;
    const messages = content && {
      // Later calls were sent this and the turn so far, which their neighbours hold.
      [GEN_AI.inputMessages]: index === first ? history.followedBy(asked) : undefined,
      [GEN_AI.outputMessages]: said.parts.length > 0 ? `[${messageJson(said)}]` : undefined,
    };
    return {
      spanId: spanIdFrom(spanId, "model", index),
      name: [OPERATION.model, model].join(" ").trim(),
      kind: SpanKind.CLIENT,
      start: Math.min(said.at, (steps[index - 1] ?? asked.at(-1) ?? said).at),
      end: said.at,
      status: error
        ? { code: SpanStatusCode.ERROR, message: content ? error : undefined }
        : { code: SpanStatusCode.OK },
      attributes: attributesOf({
        [GEN_AI.operation]: OPERATION.model,
        [GEN_AI.provider]: provider,
        [GEN_AI.requestModel]: model,
        [GEN_AI.responseId]: said.responseId,
        [GEN_AI.finishReasons]: finishReason && [finishReason],
        ...usageAttributes(said.usage),
        ...messages,
      }),
    };
  });
}

/** The root comes first. */
export function turnDrafts(turn: ChatTurn, content: boolean): [SpanDraft, ...SpanDraft[]] {
  const { traceId, spanId, parentSpanId, asked, steps, system, tools } = turn;
  const calls = [...modelDrafts(turn, content), ...toolUsesOf(turn).map((use) => toolDraft(use, content))];
  const times = [...asked, ...steps].map(({ at }) => at);
  const input = textOf(asked.flatMap(({ parts }) => parts));
  const last = steps.slice(-1).filter(({ error }) => !error);
  const own = content
    ? {
        [GEN_AI.inputMessages]: input && [{ role: "user", parts: [{ type: "text", content: input }] }],
        [GEN_AI.systemInstructions]: system && [{ type: "text", content: system }],
        [GEN_AI.toolDefinitions]: tools && JSON.stringify(tools),
        ...stated(turn.verdict),
      }
    : {
        [SPANWHEEL.promptHash]: system && stablePromptHash(system),
        ...stated(turn.verdict ?? (answerIn(last) ? ok("answer") : undefined)),
      };
  const root = {
    traceId,
    spanId,
    parentSpanId,
    name: OPERATION.agent,
    start: times.reduce((a, b) => Math.min(a, b)),
    end: times.reduce((a, b) => Math.max(a, b)),
    attributes: attributesOf({ ...turn.attributes, [GEN_AI.operation]: OPERATION.agent, ...own }),
  };
  return [root, ...calls.map((call) => ({ ...call, traceId, parentSpanId: spanId }))];
}
