// The bodies that agents send, as domain/memory.ts describes them.
import { z } from "zod";
import { storable } from "../../lib/text.ts";
import { AgentName } from "../../model/fields.ts";
import { withoutLearnedContext } from "../../model/learned-context.ts";
import { MAX_MEMORY_LENGTH, MAX_QUERY_LENGTH, MEMORY_KINDS } from "../../model/memory.ts";
import { FeedbackInput } from "../feedback/index.ts";

export const Id = z
  .string()
  .min(1)
  .max(256)
  .refine((text) => text.isWellFormed() && !text.includes("\0"), "must be well-formed text without NUL");

/** What was injected into a turn is never learned again from it. */
const ownWords = (text: string): string => storable(withoutLearnedContext(text)).trim();
const Query = z.string().transform((text) => ownWords(text).slice(0, MAX_QUERY_LENGTH).toWellFormed());

const agent = AgentName.nullish().describe("Needed unless the key is bound to an agent");
const user_id = Id.describe("A channel and a sender, such as telegram:42");
const { trace_id, score, comment, correction } = FeedbackInput.shape;
const turn = { agent, user_id: user_id.nullish(), conversation_id: Id.nullish(), run_id: Id.nullish(), trace_id };

export const RecallBody = z.strictObject({
  ...turn,
  query: Query,
  max_tokens: z.int().min(0).nullish().describe("Lowers the agent's budget for this recall"),
});

export const RememberBody = z.strictObject({
  ...turn,
  user_id,
  kind: z.enum(MEMORY_KINDS),
  content: z.string().max(MAX_MEMORY_LENGTH).transform(ownWords).refine(Boolean, "must not be blank"),
});

export const UserBody = z.strictObject({ agent, user_id });
export const ForgetBody = UserBody.extend({ id: Id.nullish(), all: z.boolean().nullish() });
export const SkillBody = z.strictObject({ ...turn, name: Id });

export const RatingBody = z
  .strictObject({
    ...turn,
    conversation_id: Id,
    score,
    comment,
    correction,
    question: Query.nullish().describe("What the rated turn was asked, for when its input is not recorded"),
  })
  .omit({ trace_id: true });
