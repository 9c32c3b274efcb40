// What files and data sets call a task's fields.

/** For each field, ranks of names. A lower rank counts only without a higher: beside `ground_truth`, `answer` is a model's. */
const RANKS = {
  input: [
    "input prompt question instruction",
    "request query user_input user_message user_prompt user_query user_request inputs prompts questions requests",
    "task problem message utterance user text",
  ],
  history: ["history", "chat_history conversation_history earlier_messages"],
  reference: [
    "reference expected_output",
    "ground_truth ground_truths expected expected_answer expected_response expected_result reference_answer " +
      "reference_output gold gold_answer golden_answer correct_answer ideal ideal_answer target",
    "answer answers solution",
    "output outputs response completion",
  ],
};

const SYNONYMS = new Map(
  Object.entries(RANKS).flatMap(([field, ranks]) =>
    ranks.flatMap((names, rank) =>
      names.split(" ").map((name) => [name.replaceAll("_", ""), { field, rank }] as const),
    ),
  ),
);

/** "Answer Contains", "answerContains" and "expect.answer_contains" are one name. */
export const plainName = (written: string): string =>
  written
    .trim()
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .toLowerCase()
    .replace(/[\s.-]+/g, "_")
    .replace(/^expect_/, "");

const synonymOf = (written: string): { field: string; rank: number } | undefined =>
  SYNONYMS.get(plainName(written).replaceAll("_", ""));

export const fieldName = (written: string): string => synonymOf(written)?.field ?? plainName(written);
export const rankOf = (written: string): number => synonymOf(written)?.rank ?? 0;

/** The field that each of a record's or a header's names stands for. One that is outranked stands for none. */
export function fieldsNamed(names: string[]): (string | undefined)[] {
  const best = new Map<string, number>();
  for (const name of names) best.set(fieldName(name), Math.min(rankOf(name), best.get(fieldName(name)) ?? Infinity));
  return names.map((name) => (rankOf(name) === best.get(fieldName(name)) ? fieldName(name) : undefined));
}
