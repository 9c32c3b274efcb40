import { revealed } from "../../../lib/revealed.ts";
import { type Fact, factLines, oneLine, quoted, quotedWhole, table } from "../../../lib/terminal/output.ts";
import { truncate } from "../../../lib/text.ts";
import type { ServedLesson } from "../../../model/memory.ts";
import type { LessonDetail, LessonView } from "../review.ts";
import type { SetDifference } from "../sets.ts";
import type { Page } from "../stores.ts";

export const lessonSummary = ({ name, content }: ServedLesson): string =>
  name ? `skill ${name}: ${content}` : content;

export function describeLessons({ items, next_cursor }: Page<LessonView>): string {
  if (items.length === 0) return "No lessons.";
  const rows = items.map((lesson) => [
    lesson.id,
    lesson.should_retire ? `${lesson.status}, harmful` : lesson.status,
    lesson.evidence_count,
    lesson.turns,
    lesson.helpful,
    lesson.harmful,
    truncate(lessonSummary(lesson), 70),
  ]);
  const more = next_cursor ? `\nEarlier lessons: --cursor ${next_cursor}` : "";
  return table(["ID", "STATUS", "EVIDENCE", "TURNS", "HELPFUL", "HARMFUL", "TEXT"], rows) + more;
}

export function describeLesson(lesson: LessonDetail): string {
  const facts: Fact[] = [
    [lesson.name ? "Skill" : "Lesson", `${lesson.id} for ${lesson.agent}, ${lesson.status}`],
    ["Name", lesson.name],
    ["For", lesson.situation],
    ["Proposed", `${lesson.created_at} by ${lesson.created_by} (${lesson.source})`],
    ["Successor", lesson.replaced_by],
    ...lesson.by_agent.map(
      ({ agent, turns, helpful, harmful }): Fact => [
        "Turns",
        `${turns} of ${agent}: ${helpful} helpful, ${harmful} harmful`,
      ],
    ),
    ["Advice", lesson.should_retire ? "retire it: its turns go badly clearly more often than well" : null],
    ...lesson.evidence.map(
      ({ type, at, trajectory_id }): Fact => [
        "Evidence",
        `${type} at ${at}, ${trajectory_id ? `turn ${trajectory_id}` : "turn not recorded"}`,
      ],
    ),
  ];
  return [...factLines(facts), "", quoted(lesson.content)].join("\n");
}

const wholeLesson = (verb: string, { id, name, situation, content }: ServedLesson): string[] => [
  "",
  oneLine(revealed(`${verb} ${name ? `skill ${name}, ` : ""}${id}${situation ? `, for: ${situation}` : ""}`)),
  quotedWhole(content),
];

/** Each is shown whole, since this is what a person approves. */
export function describeDifference({ added, removed, erased, withdrawn }: SetDifference): string[] {
  const fates = new Map(withdrawn.map(({ id, how }) => [id, ` (since ${how})`]));
  return [
    ...added.flatMap((lesson) => wholeLesson(`Adds${fates.get(lesson.id) ?? ""}`, lesson)),
    ...removed.flatMap((lesson) => wholeLesson("Retires", lesson)),
    ...erased.flatMap((id) => ["", `${id} was erased, so no release serves it.`]),
  ];
}
