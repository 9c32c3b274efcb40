import type { OtherSpan } from "../steps.ts";

const JUDGE = /^(evaluat(or|e|ion)|(apply_)?guardrail|scorer_run)$/i;
const HELPER = /^(retriev(er|al)|rerank(er)?|memory|processor_run)$/i;

/** A span that is no step, by the type that its library gives it. */
export const otherSpanOf = (type: string): OtherSpan => ({
  role: "other",
  holds: JUDGE.test(type) ? "judge" : HELPER.test(type) ? "helper" : undefined,
});
