// What a span keeps of its content when that is dropped at ingest: the structure that outcomes rest on, and no text.
import { z } from "zod";
import { parseEmbedded } from "../lib/json.ts";
import { SPANWHEEL } from "../model/attributes.ts";
import { type Evidence, failed, isEvidence, OUTCOMES } from "../model/outcome.ts";
import type { Span } from "../otlp/span.ts";
import type { Message } from "./content/messages.ts";
import type { Part } from "./content/parts.ts";
import type { Aside, Step } from "./step.ts";
import { MAX_TOKENS, TOKEN_FIELDS } from "./tokens.ts";

const name = z.string().optional();
const flag = z.boolean().optional();

const Verdict = z.object({ outcome: z.enum(OUTCOMES), evidence: z.custom<Evidence>(isEvidence) });

/** What a result said of itself. */
const ResultFacts = Verdict.extend({
  exit_code: z.int().optional(),
  structured: flag,
  /** It looked like an error without proving one. */
  doubtful: flag,
  /** What the rules on fields that stood at the time made of it. */
  ruled: z.enum(OUTCOMES).optional(),
});
export type ResultFacts = z.infer<typeof ResultFacts>;

const BarePart = z.discriminatedUnion("type", [
  z.object({ type: z.literal("request"), id: name, name: z.string(), isHosted: flag }),
  z.object({ type: z.literal("reply"), id: name, name, is_error: flag, result: ResultFacts.optional(), program: name }),
]);
const BareMessages = z.array(z.object({ role: z.string(), parts: z.array(BarePart) }));
export type BareMessages = z.infer<typeof BareMessages>;

const Residue = z.object({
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
  is_error: flag,
  result: ResultFacts.optional(),
  program: name,
});
export type Residue = z.infer<typeof Residue>;

function partFrom(bare: z.infer<typeof BarePart>): Part {
  if (bare.type === "request") return { ...bare, arguments: undefined };
  const { id, name, is_error = false, result: resultFacts, program } = bare;
  return { type: "reply", id, name, isError: is_error, result: () => undefined, resultFacts, program };
}

const messagesFrom = (bare: BareMessages | undefined) => (): Message[] | undefined =>
  bare?.map(({ role, parts }) => ({ role, parts: parts.map(partFrom) }));

/** A dialect's reading of a span, completed with what it would have found in the content. */
export function withDroppedContent({ attributes }: Span, meaning: Step | Aside): Step | Aside {
  const stated = attributes.get(SPANWHEEL.contentDropped);
  const residue = stated === undefined ? undefined : Residue.safeParse(parseEmbedded(stated)).data;
  if (!residue) return meaning;
  const [inputMessages, outputMessages] = [messagesFrom(residue.input), messagesFrom(residue.output)];
  const { answered: hasDroppedAnswer, name } = residue;
  const flagged = residue.flagged ?? meaning.flagged ?? (residue.is_error ? failed("error_flag") : undefined);
  switch (meaning.role) {
    case "aside":
      return { ...meaning, flagged, messages: outputMessages };
    case "model":
      return {
        ...meaning,
        ...residue.tokens,
        model: residue.model ?? meaning.model,
        finishReason: residue.finish_reason ?? meaning.finishReason,
        flagged,
        inputMessages,
        outputMessages,
        hasDroppedAnswer,
      };
    case "agent":
      return { ...meaning, ...residue.tokens, flagged, outputMessages, hasDroppedAnswer, name, frame: residue.frame };
    case "tool":
      return {
        ...meaning,
        name: name ?? meaning.name,
        isUnnamed: meaning.isUnnamed && name === undefined,
        callId: residue.call_id,
        flagged,
        resultFacts: residue.result,
        program: residue.program,
      };
  }
}
