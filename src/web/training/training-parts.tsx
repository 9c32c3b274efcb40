import type { ReactNode } from "react";
import { stateOf } from "../../api/training-text.ts";
import type { Training } from "../../api/trainings.ts";
import { Badge, type Tone } from "../components/badge.tsx";

const TONES: Record<string, Tone> = { failed: "failed", cancelled: "neutral", paused: "unknown" };

export function TrainingBadge({ training }: { training: Training }): ReactNode {
  const state = stateOf(training);
  return <Badge tone={TONES[state] ?? "info"}>{state}</Badge>;
}
