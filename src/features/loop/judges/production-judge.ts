import type { TurnSummary } from "../../../analysis/summary.ts";
import type { Log } from "../../../lib/log.ts";
import { repeat } from "../../../lib/repeat.ts";
import { messageOf, truncate } from "../../../lib/text.ts";
import { hashOf, seedOf } from "../../../model/hash.ts";
import type { SettingsStore } from "../../../storage/settings.ts";
import type { TrajectoryStores } from "../../../storage/span-store.ts";
import type { FeedbackStores } from "../../feedback/index.ts";
import { withRewards } from "../../feedback/index.ts";
import { MAX_TEXT_LENGTH } from "../../tasks/index.ts";
import { findTurn } from "../../turns/index.ts";
import { type LoopSettings, modelAt, readLoopSettings } from "../cycles/settings.ts";
import type { ChatModel } from "../models.ts";
import { type Ask, checked, scoreOf } from "./judge.ts";
import { modelJudge } from "./model.ts";

const CALL_PAUSE_MS = 2000;
const IDLE_PAUSE_MS = 30_000;
/** Time for late spans and for a verification, either of which would make the judgement a waste. */
const SETTLE_MS = 60_000;
const MAX_AGE_MS = 86_400_000;
const MAX_SCANNED = 200;
/** A turn that the model cannot score waits, so that it neither blocks the rest nor runs up a bill. */
const FIRST_RETRY_MS = 10 * 60_000;

type Stores = TrajectoryStores & FeedbackStores & { settings: SettingsStore };

const isJudgeable = (turn: TurnSummary, now: number): boolean =>
  turn.complete &&
  Boolean(turn.input) &&
  (turn.outcome === "failed" || (turn.outcome === "ok" && Boolean(turn.output))) &&
  Date.parse(turn.started_at) + turn.duration_ms <= now - SETTLE_MS;

/** Scores the production turns that nothing else has, for agents whose settings ask for it. */
export class ProductionJudge {
  readonly #stores: Stores;
  readonly #log: Log;
  #lastAgent = "";

  constructor(stores: Stores, log: Log) {
    this.#stores = stores;
    this.#log = log;
  }

  run(signal: AbortSignal): Promise<void> {
    return repeat(async () => ((await this.judgeNext(Date.now(), signal)) ? CALL_PAUSE_MS : IDLE_PAUSE_MS), {
      signal,
      retryMs: IDLE_PAUSE_MS,
      onFailure: (error) => this.#log.error({ err: error }, "could not look for turns to judge; retrying"),
    });
  }

  /** Judges at most one turn, taking agents in rotation, and says whether it gave a score. */
  async judgeNext(now: number, signal?: AbortSignal): Promise<boolean> {
    const agents = (await this.#stores.stats.agents()).sort();
    const next = agents.indexOf(this.#lastAgent) + 1;
    for (const agent of [...agents.slice(next), ...agents.slice(0, next)]) {
      const settings = await readLoopSettings(this.#stores.settings, agent);
      if (!settings.judge || !settings.judge_production) continue;
      const turn = await this.#takeTurn(agent, now);
      if (!turn) continue;
      this.#lastAgent = agent;
      try {
        await this.#judge(turn, modelAt(settings.judge), settings, signal);
        return true;
      } catch (error) {
        if (!signal?.aborted)
          this.#log.warn({ agent, turn: turn.id, reason: messageOf(error) }, "the judge gave no score");
        return false;
      }
    }
    return false;
  }

  async #takeTurn(agent: string, now: number): Promise<TurnSummary | undefined> {
    const recent = { agent, kind: "user", from: new Date(now - MAX_AGE_MS), to: new Date(now - SETTLE_MS) } as const;
    const { items } = await this.#stores.turns.list(recent, { limit: MAX_SCANNED });
    const due = items.filter((turn) => isJudgeable(turn, now));
    const turns = await withRewards(this.#stores, due);
    // Turns that a user scored keep that reward. They are few, and show how well the judge agrees with people.
    const wanted = [null, "user"].flatMap((source) =>
      turns.filter(
        (turn) => turn.reward_source === source && !turn.feedback.some((given) => given.dimensions !== null),
      ),
    );
    if (wanted.length === 0) return undefined;
    const times = { now, pauseMs: FIRST_RETRY_MS, forgetMs: MAX_AGE_MS };
    const taken = await this.#stores.feedback.takeForJudging(
      wanted.map(({ id }) => id),
      times,
    );
    return wanted.find(({ id }) => id === taken);
  }

  async #judge(
    { id, agent }: TurnSummary,
    model: ChatModel,
    settings: LoopSettings,
    signal?: AbortSignal,
  ): Promise<void> {
    const turn = (await findTurn(this.#stores, id, agent))?.trajectory;
    if (!turn?.input) throw new Error("the turn changed since it was listed");
    const ask: Ask = async (asked, messages) => (await asked.complete(messages, { seed: seedOf(id), signal })).text;
    const judge = modelJudge({ model, dimensions: settings.judge_dimensions ?? undefined });
    const judgement = checked(await judge.judge({ id, input: turn.input }, turn, ask));
    if (!judgement) throw new Error("judge_dimensions names no dimension");
    await this.#stores.feedback.add({
      // The same for every process, so a turn can never have two.
      id: `fb_${hashOf(["judged", agent, id])}`,
      agent,
      target: { type: "trajectory_id", id },
      source: "judge",
      score: scoreOf(judgement),
      comment: truncate(judgement.feedback, MAX_TEXT_LENGTH) || null,
      correction: null,
      name: model.name,
      dimensions: judgement.dimensions,
      given_at: new Date().toISOString(),
      given_by: "service:judge",
    });
  }
}
