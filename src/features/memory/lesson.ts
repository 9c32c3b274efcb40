import { type EvidenceLink, type Origin, ServedLesson } from "../../api/lessons.ts";

export type LessonText = Omit<ServedLesson, "id" | "agent">;
export type Evidence = Omit<EvidenceLink, "is_source">;

export const originOf = ({ user_id, conversation_id, run_id, trace_id }: Partial<Origin>): Origin => ({
  user_id: user_id ?? null,
  conversation_id: conversation_id ?? null,
  run_id: run_id ?? null,
  trace_id: trace_id ?? null,
});

/** Without what only an operator sees. */
export const servedForm = (lesson: ServedLesson): ServedLesson => ServedLesson.parse(lesson);

export const idsOf = (items: { id: string }[]): string[] => items.map(({ id }) => id);
