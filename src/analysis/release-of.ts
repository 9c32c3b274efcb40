import type { Trajectory } from "../api/turns.ts";
import { ENDPOINT_PROVIDER } from "../model/release.ts";

/** One move of an agent's pointer. A move to no release has only its time. */
export interface Activation {
  at: number;
  release?: { id: string; digest: string; has_prompt: boolean; provider?: string; model?: string };
}

/** Oldest first, by agent. */
export type Activations = ReadonlyMap<string, readonly Activation[]>;

/** A plugin goes on applying a release until its next poll. */
const GRACE_MS = 5 * 60_000;

function ran(turn: Trajectory, { release }: Activation): boolean {
  if (!release) return false;
  const hasItsModel = release.model === undefined || release.model === turn.model;
  if (release.has_prompt) return release.digest === turn.release_digest && (hasItsModel || turn.model === null);
  return turn.release_digest === null && turn.kind === "user" && release.provider === turn.provider && hasItsModel;
}

/**
 * The release that a turn really ran, whole. A prompt is known by the digest in it. A model alone is known by its
 * name, which for one of the host's own providers means something only while that release was active.
 */
export function releaseOf(turn: Trajectory, activations: Activations): string | null {
  const history = activations.get(turn.agent);
  if (!history) return null;
  const startedAt = Date.parse(turn.started_at);
  const matching = history.filter((activation, index) => {
    if (!ran(turn, activation)) return false;
    if (activation.release?.has_prompt || turn.provider === ENDPOINT_PROVIDER) return true;
    return startedAt >= activation.at && startedAt < (history[index + 1]?.at ?? startedAt) + GRACE_MS;
  });
  return (matching.findLast(({ at }) => at <= startedAt) ?? matching[0])?.release?.id ?? null;
}
