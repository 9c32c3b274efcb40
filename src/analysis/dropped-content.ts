// What a span keeps of its content when that is dropped at ingest: the structure that outcomes rest on, and no text.
import { z } from "zod";
import { parseEmbedded } from "../lib/json.ts";
import { SPANWHEEL } from "../model/attributes.ts";
import { failed } from "../model/outcome.ts";
import type { Span } from "../otlp/span.ts";
import type { Message } from "./content/messages.ts";
import type { Part } from "./content/parts.ts";
import { ResultFacts, Verdict } from "./content/result-facts.ts";
import type { OtherSpan, Step } from "./steps.ts";
import { MAX_TOKENS, TOKEN_FIELDS } from "./tokens.ts";

const name = z.string().optional();
const flag = z.boolean().optional();

const BarePart = z.discriminatedUnion("type", [
  z.object({ type: z.literal("request"), id: name, name: z.string(), isHosted: flag }),
  z.object({ type: z.literal("reply"), id: name, name, is_error: flag, result: ResultFacts.optional(), program: name }),
]);
const BareMessages = z.array(z.object({ role: z.string(), parts: z.array(BarePart) }));
export type BareMessages = z.infer<typeof BareMessages>;

const DroppedContent = z.object({
  input: BareMessages.optional(),
  output: BareMessages.optional(),
  answered: flag,
  flagged: Verdict.optional(),
  tokens: z.partialRecord(z.enum(TOKEN_FIELDS), z.int().min(0).max(MAX_TOKENS)).optional(),
  finish_reason: name,
  model: name,
  name,
  frame: z.enum(["run", "chain", "node"]).optional(),
  call_id: name,
  exit_code: z.int().optional(),
  is_error: flag,
  result: ResultFacts.optional(),
  program: name,
});
export type DroppedContent = z.infer<typeof DroppedContent>;

function partFrom(bare: z.infer<typeof BarePart>): Part {
  if (bare.type === "request") return { ...bare, arguments: undefined };
  const { id, name, is_error = false, result: resultFacts, program } = bare;
  return { type: "reply", id, name, isError: is_error, result: () => undefined, resultFacts, program };
}

const messagesFrom = (bare: BareMessages | undefined) => (): Message[] | undefined =>
  bare?.map(({ role, parts }) => ({ role, parts: parts.map(partFrom) }));

/** A dialect's reading of a span, completed with what it would have found in the content. */
export function withDroppedContent({ attributes }: Span, meaning: Step | OtherSpan): Step | OtherSpan {
  const stated = attributes.get(SPANWHEEL.contentDropped);
  const kept = stated === undefined ? undefined : DroppedContent.safeParse(parseEmbedded(stated)).data;
  if (!kept) return meaning;
  const [inputMessages, outputMessages] = [messagesFrom(kept.input), messagesFrom(kept.output)];
  const { answered: hasDroppedAnswer, name } = kept;
  const flagged = kept.flagged ?? meaning.flagged ?? (kept.is_error ? failed("error_flag") : undefined);
  switch (meaning.role) {
    case "other":
      return { ...meaning, flagged, messages: outputMessages };
    case "model":
      return {
        ...meaning,
        ...kept.tokens,
        model: kept.model ?? meaning.model,
        finishReason: kept.finish_reason ?? meaning.finishReason,
        flagged,
        inputMessages,
        outputMessages,
        hasDroppedAnswer,
      };
    case "agent":
      return { ...meaning, ...kept.tokens, flagged, outputMessages, hasDroppedAnswer, name, markedAs: kept.frame };
    case "tool":
      return {
        ...meaning,
        name: name ?? meaning.name,
        isUnnamed: meaning.isUnnamed && name === undefined,
        callId: kept.call_id,
        exitCode: kept.exit_code,
        flagged,
        resultFacts: kept.result,
        program: kept.program,
      };
  }
}
