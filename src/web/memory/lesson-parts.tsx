import type { ReactNode } from "react";
import type { LessonView } from "../../features/memory/catalogue.ts";
import type { LessonStatus } from "../../features/memory/lesson.ts";
import type { ServedLesson } from "../../model/memory.ts";
import { Badge, type Tone } from "../components/badge.tsx";

const TONES: Record<LessonStatus, Tone> = {
  proposed: "info",
  served: "ok",
  retired: "neutral",
  dismissed: "neutral",
  replaced: "neutral",
};

export const LessonBadges = ({ status, should_retire }: LessonView): ReactNode => (
  <span className="inline">
    <Badge tone={TONES[status]}>{status}</Badge>
    {should_retire && <Badge tone="failed">does harm</Badge>}
  </span>
);

export const headlineOf = ({ name, content }: ServedLesson): string => (name ? `Skill ${name}` : content);
