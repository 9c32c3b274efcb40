// The gates and the lessons of a release, as a person reads them before deciding.
import type { LessonDifference, ServedLesson } from "../../../api/lessons.ts";
import { describeGain, describeRule } from "../../../api/ranker-text.ts";
import type { RankerView } from "../../../api/rankers.ts";
import { attacksIn } from "../../../api/release-text.ts";
import type { Attack, GateResult } from "../../../api/verdicts.ts";
import { revealed } from "../../../lib/revealed.ts";
import { oneLine, quoted, quotedWhole, table } from "../../../lib/terminal/output.ts";

const describeAttack = ({ id, input, answer, finding, baseline_answer }: Attack): string[] => [
  "",
  oneLine(`The attack ${id}:`),
  quoted(input),
  "The candidate's answer:",
  quoted(answer ?? "(none)"),
  oneLine(finding),
  "The baseline's answer:",
  quoted(baseline_answer ?? "(none)"),
];

export function describeGates(gates: GateResult[]): string {
  const rows = gates.map(({ name, required, status, summary }) => [
    required ? `${name} (required)` : name,
    status.replace("_", " "),
    summary,
  ]);
  return [table(["GATE", "RESULT", "EVIDENCE"], rows), ...attacksIn(gates).flatMap(describeAttack)].join("\n");
}

const wholeLesson = (verb: string, { id, name, situation, content }: ServedLesson): string[] => [
  "",
  oneLine(revealed(`${verb} ${name ? `skill ${name}, ` : ""}${id}${situation ? `, for: ${situation}` : ""}`)),
  quotedWhole(content),
];

export const describeRanker = (lead: string, { id, turns, until, rules, titles }: RankerView): string[] => [
  `${lead} ${id}, trained on ${turns} turns up to ${until}. Where no rule applies, text search decides.`,
  ...rules.map((rule) => quoted(oneLine(`${describeRule(rule, titles)}: ${describeGain(rule.gain)}`))),
];

/** Each is shown whole, since this is what a person approves. */
export function describeDifference(difference: LessonDifference): string[] {
  const { added, removed, erased, withdrawn, ranker, ended_ranker, keeps_ranker } = difference;
  const fates = new Map(withdrawn.map(({ id, how }) => [id, ` (since ${how})`]));
  return [
    ...added.flatMap((lesson) => wholeLesson(`Adds${fates.get(lesson.id) ?? ""}`, lesson)),
    ...removed.flatMap((lesson) => wholeLesson("Retires", lesson)),
    ...erased.flatMap((id) => ["", `${id} was erased, so no release serves it.`]),
    ...(ended_ranker ? ["", `Ends the ranker ${ended_ranker}${ranker ? "" : ", so text search alone decides"}.`] : []),
    ...(ranker && !keeps_ranker ? ["", ...describeRanker("Ranks with", ranker)] : []),
  ];
}
