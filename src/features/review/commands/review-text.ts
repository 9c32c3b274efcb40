import type { Agreement, Assignment, JudgeAgreement, Labelled, ReviewQueue } from "../../../api/review.ts";
import { describeEnd, describeKappa, describeProgress, describeScored } from "../../../api/review-text.ts";
import { dim, factLines, oneLine, table } from "../../../lib/terminal/output.ts";
import { truncate } from "../../../lib/text.ts";
import { describeChatTurn } from "../../conversations/index.ts";

export function describeQueues(queues: ReviewQueue[]): string {
  const rows = queues.map(({ id, name, agent, turns, good, bad, held }) => [id, name, agent, turns, good, bad, held]);
  return rows.length > 0
    ? table(["ID", "NAME", "AGENT", "TURNS", "GOOD", "BAD", "HELD"], rows)
    : "There are no review queues.";
}

export const describeLabel = (label: Omit<Labelled, "task_note"> & Partial<Labelled>): string =>
  factLines(
    [
      ["Your label", label.verdict],
      ["Correction", label.correction],
      ["Comment", label.comment],
      ["Task", label.task_note ? `none: ${label.task_note}` : label.task_id],
    ],
    11,
  ).join("\n");

export function describeAssignment(assignment: Assignment): string {
  const { queue, turn, earlier, has_more_earlier, label } = assignment;
  if (!turn) return `${describeProgress(queue)}\nNothing is left for you. ${describeEnd(assignment)}`;
  return [
    ...(has_more_earlier ? [dim("The start of this conversation is left out.")] : []),
    ...earlier.map(describeChatTurn),
    `── The turn to label ── ${describeProgress(queue)}`,
    describeChatTurn(turn),
    ...(label ? [describeLabel(label)] : []),
  ].join("\n\n");
}

function describeJudge({ judge, turns, counts, share, kappa, too_few, differences }: JudgeAgreement): string {
  const cells = [
    ["person: good", counts.both_good, counts.only_person_good],
    ["person: bad", counts.only_judge_good, counts.both_bad],
  ];
  const differing = differences.map((one) => [
    ...[one.trajectory_id, one.reviewer, one.verdict, one.score.toFixed(2)],
    one.input && truncate(one.input, 60),
  ]);
  return [
    `${oneLine(judge)} agrees on ${counts.both_good + counts.both_bad} of ${turns} (${Math.round(share * 100)}%).`,
    table(["", "JUDGE: GOOD", "JUDGE: BAD"], cells),
    kappa ? `Cohen's kappa is ${describeKappa(kappa)}.` : too_few,
    ...(differing.length > 0
      ? [`\n${table(["THEY DIFFER ON", "REVIEWER", "LABEL", "JUDGE", "INPUT"], differing)}`]
      : []),
  ].join("\n");
}

export const describeAgreement = (agreement: Agreement): string =>
  [describeScored(agreement), ...agreement.items.map(describeJudge)].join("\n\n");
