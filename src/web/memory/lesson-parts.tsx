import type { ReactNode } from "react";
import type { LessonView, ServedLesson } from "../../api/lessons.ts";
import { Badge, type Tone } from "../components/badge.tsx";

const TONES: Record<LessonView["status"], Tone> = {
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
