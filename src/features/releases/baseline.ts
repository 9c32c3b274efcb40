import type { TurnSummary } from "../../analysis/summary.ts";
import type { ReleaseView } from "../../api/releases.ts";
import type { ReleaseStores, StoredRelease } from "./store.ts";

const RECENT_TURNS = 200;

export type Baselines = ReleaseView["baselines"];

/** What recent production turns show of the host's own prompt. */
export interface HostPrompts {
  /** For each entry path, newest first. */
  hashes: Baselines;
  isReplaced: boolean;
}

const replacesPrompt = (release: StoredRelease): boolean => release.prompt?.mode === "replace";

export async function hostPrompts({ releases, turns }: ReleaseStores, agent: string): Promise<HostPrompts> {
  const [all, pointer] = await Promise.all([releases.list(agent), releases.pointer(agent)]);
  const replacing = all.filter(replacesPrompt);
  const isReplaced = replacing.some(({ id }) => id === pointer.release_id);
  // Under a replaced prompt, turns from before it say nothing about the host's prompt today.
  const from = isReplaced && pointer.moved_at ? new Date(pointer.moved_at) : undefined;
  const { items } = await turns.list({ agent, from, rollouts: false }, { limit: RECENT_TURNS });
  const showsHostPrompt = (turn: TurnSummary): boolean =>
    turn.prompt_hash !== null && !replacing.some(({ digest }) => digest === turn.release_digest);
  const byPath = Map.groupBy(items.filter(showsHostPrompt), (turn) => turn.entry_path ?? "default");
  const hashes = [...byPath].map(([path, ofPath]) => [path, [...new Set(ofPath.map((turn) => turn.prompt_hash))]]);
  return { hashes: Object.fromEntries(hashes), isReplaced };
}

/** Stale when the newest turn of some entry path has a prompt that the release was not made against. */
export function freshnessOf(baselines: Baselines, { hashes, isReplaced }: HostPrompts): ReleaseView["baseline"] {
  const paths = Object.keys(baselines);
  const comparable = paths.filter((path) => Object.hasOwn(hashes, path));
  const changed = comparable.filter((path) => !baselines[path]?.includes(hashes[path]?.[0] ?? ""));
  if (changed.length > 0)
    return { state: "stale", reason: `the agent's own prompt has changed for: ${changed.join(", ")}` };
  if (paths.length === 0)
    return { state: "unknown", reason: "no turn had reported its prompt when the release was proposed" };
  if (isReplaced) {
    const seen =
      comparable.length > 0
        ? `; it is unchanged for turns that the release leaves alone: ${comparable.join(", ")}`
        : "";
    return { state: "unknown", reason: `the active release replaces the agent's own prompt, which hides it${seen}` };
  }
  return comparable.length === 0
    ? { state: "unknown", reason: "no recent turn came through the release's entry paths" }
    : { state: "fresh", reason: `the agent's own prompt is unchanged for: ${comparable.join(", ")}` };
}
