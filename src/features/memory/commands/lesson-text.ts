import type { LessonDetail, LessonView, ServedLesson } from "../../../api/lessons.ts";
import { type Fact, factLines, quoted, table } from "../../../lib/terminal/output.ts";
import { truncate } from "../../../lib/text.ts";
import type { Page } from "../../../storage/pages.ts";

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
