import { z } from "zod";
import { type Evidence, isEvidence, OUTCOMES } from "../../model/outcome.ts";

export const Verdict = z.object({ outcome: z.enum(OUTCOMES), evidence: z.custom<Evidence>(isEvidence) });

/** What a result said of itself, which is kept when the result is dropped at ingest. */
export const ResultFacts = Verdict.extend({
  exit_code: z.int().optional(),
  structured: z.boolean().optional(),
  /** It looked like an error without proving one. */
  doubtful: z.boolean().optional(),
  /** What the rules on fields that stood at the time made of it. */
  ruled: z.enum(OUTCOMES).optional(),
});
export type ResultFacts = z.infer<typeof ResultFacts>;
