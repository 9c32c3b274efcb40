// Reads turns a page at a time, and yields those that may be exported.
import { setImmediate } from "node:timers/promises";
import type { TurnSummary } from "../../../analysis/summary.ts";
import type { Rewarded } from "../../../api/feedback.ts";
import type { TurnFilter } from "../../../api/turn-filter.ts";
import type { TrajectoryStores } from "../../../storage/span-store.ts";
import { findTurn } from "../../../storage/traces/turns.ts";
import { correctionOf, type FeedbackStores, withRewards } from "../../feedback/index.ts";
import type { CycleStores } from "../../loop/index.ts";
import type { Sample, Score, Screen } from "./format.ts";
import { historyOf } from "./history.ts";
import type { Holdout } from "./holdout.ts";
import type { Reason } from "./manifest.ts";
import { roundsOf } from "./rounds.ts";

const PAGE = 200;

export type ExportStores = TrajectoryStores & FeedbackStores & Pick<CycleStores, "tasks" | "cycles" | "ledger">;

export interface Reading {
  stores: ExportStores;
  filter: TurnFilter;
  holdout: Holdout;
  screen: Screen;
  /** Earlier turns in each sample. None by default. */
  history?: number;
  rollouts?: boolean;
  /** Told of each turn, with the reason if it is left out. */
  onRead?(id: string, reason?: Reason): void;
  signal: AbortSignal;
}

type Turn = Rewarded<TurnSummary>;

function flawOf(turn: Turn, withRollouts: boolean): Reason | undefined {
  if (turn.kind === "rollout" && !withRollouts) return "rollout";
  if (turn.kind === "subagent") return "sub_agent";
  if (!turn.complete) return "incomplete";
  return !turn.input || (turn.outcome === "ok" && !turn.output) ? "no_content" : undefined;
}

async function sampleOf(
  { stores, holdout, history: earlier = 0 }: Reading,
  { id, agent }: Turn,
  score: Score,
): Promise<Sample | Reason> {
  const derived = await findTurn(stores, id, agent);
  if (!derived) return "deleted";
  const turn = derived.trajectory;
  if (holdout.touches(turn)) return "holdout";
  if (turn.truncated) return "truncated";
  // Spans may have arrived since the turn was listed.
  if (!turn.complete) return "incomplete";
  if (!turn.input?.trim()) return "no_content";
  if (score.correction !== null && score.correction.trim() === turn.output?.trim()) return "same_correction";
  const rounds = roundsOf(derived);
  if (typeof rounds === "string") return rounds;
  const history = await historyOf(stores, turn, earlier);
  return history.some((one) => holdout.touches(one))
    ? "holdout"
    : { ...score, turn, input: turn.input, history, rounds };
}

export async function* samplesOf(reading: Reading): AsyncGenerator<Sample> {
  const { stores, filter, screen, rollouts = false, signal } = reading;
  const campaignScores = new Map<string, Map<string, number>>();

  async function scoreOf({ id, agent, kind, reward, reward_source, feedback }: Turn): Promise<Score> {
    const given = { reward, reward_source, correction: correctionOf(feedback) };
    if (kind !== "rollout" || reward !== null) return given;
    if (!campaignScores.has(agent)) campaignScores.set(agent, await stores.cycles.rolloutScores(agent));
    const score = campaignScores.get(agent)?.get(id);
    return score === undefined ? given : { ...given, reward: score, reward_source: "campaign" };
  }

  async function read(turn: Turn): Promise<Sample | Reason> {
    const flaw = flawOf(turn, rollouts);
    if (flaw) return flaw;
    const score = await scoreOf(turn);
    const sample = screen({ ...turn, ...score }) ?? (await sampleOf(reading, turn, score));
    return typeof sample === "string" ? sample : (screen({ ...sample.turn, ...score }) ?? sample);
  }

  let cursor: string | undefined;
  do {
    const page = await stores.turns.list(filter, { limit: PAGE, cursor });
    for (const turn of await withRewards(stores, page.items)) {
      // SQLite answers at once, so without this a service would serve nothing else meanwhile.
      await setImmediate();
      signal.throwIfAborted();
      const sample = await read(turn);
      reading.onRead?.(turn.id, typeof sample === "string" ? sample : undefined);
      if (typeof sample !== "string") yield sample;
    }
    cursor = page.next_cursor ?? undefined;
  } while (cursor);
}
