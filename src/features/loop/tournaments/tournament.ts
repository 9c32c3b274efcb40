import type { Arm } from "../../../api/campaigns.ts";
import type { NoCandidate } from "../../../api/cycles.ts";
import type { Task } from "../../../api/tasks.ts";
import type { Tournament } from "../../../api/tournaments.ts";
import { estimate } from "../../../lib/statistics.ts";
import { hashOf, seedOf } from "../../../model/hash.ts";
import { unitOf } from "../../tasks/index.ts";
import type { Bench } from "../campaigns/bench.ts";
import { armOf, type Progress, runArms } from "../campaigns/campaign.ts";
import type { Cheaper } from "../gates/goal.ts";
import { HOW_TO_SET_PRICE } from "../gates/saving.ts";
import { meanCostOf, type Player, type Result, resultsOf, valuesOf } from "./results.ts";
import { playRounds, ratingsOf } from "./rounds.ts";
import { NO_PRICE } from "./rules.ts";

export interface Contender extends Partial<Arm> {
  /** Its name in the standings. */
  id: string;
}

interface TournamentPlan {
  /** The same when a cycle is resumed. */
  cycle: string;
  baseline: Arm;
  candidates: Contender[];
  validation: Task[];
  cheaper?: Cheaper;
  maxRuns: number;
  onProgress(progress: Progress, soFar: Tournament): void;
}

type TournamentResult = { tournament?: Tournament } & (NoCandidate | { winner: Arm; note: string });

interface Entrant extends Player {
  id: string | null;
  arm: Arm;
  model: string | null;
}

const [MIN_SAMPLES, MAX_SAMPLES] = [5, 200];

/** The tasks of each independent sample, in an order that has nothing to do with their age or kind. */
export const samplesOf = (validation: Task[]): Task[][] =>
  [...Map.groupBy(validation, unitOf)]
    .map(([unit, tasks]) => ({ rank: seedOf(unit), tasks }))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MAX_SAMPLES)
    .map(({ tasks }) => tasks);

function standingsOf(entrants: Entrant[]): Tournament["standings"] {
  const ratings = ratingsOf(entrants);
  const standings = entrants.map((entrant, index) => ({
    id: entrant.id,
    model: entrant.model,
    rating: ratings[index] ?? null,
    score: estimate(valuesOf(entrant, "score")),
    cost_usd: meanCostOf(entrant),
    dropped: entrant.dropped,
  }));
  return standings.sort((a, b) => (b.rating?.mean ?? -Number.MAX_VALUE) - (a.rating?.mean ?? -Number.MAX_VALUE));
}

function entrantOf(id: string | null, arm: Arm): Entrant {
  return { id, arm, model: arm.model?.name ?? null, results: [], dropped: null };
}

/** Runs are counted whether or not they were stored, so a resumed tournament plays the same rounds. */
async function runTournament(bench: Bench, plan: TournamentPlan): Promise<TournamentResult> {
  const [{ cheaper, maxRuns }, samples] = [plan, samplesOf(plan.validation)];
  if (samples.length < MIN_SAMPLES) {
    const note = `A tournament needs ${MIN_SAMPLES} independent validation tasks, and has ${samples.length}. Add some.`;
    return { status: "too_few_tasks", note };
  }
  const baseline = entrantOf(null, plan.baseline);
  const candidates = plan.candidates.map((candidate) => entrantOf(candidate.id, armOf(candidate)));
  const most_runs = samples.flat().length * bench.repeats * (candidates.length + 1);
  let runs = 0;
  const soFar = (): Tournament => ({
    standings: standingsOf([baseline, ...candidates]),
    winner: null,
    runs,
    most_runs,
  });
  let failure: string | undefined;
  let cutShort = "";

  async function play(players: Entrant[], round: Task[][]): Promise<Result[][] | null> {
    const [tasks, arms] = [round.flat(), players.map(({ arm }) => arm)];
    const wanted = tasks.length * bench.repeats * arms.length;
    if (runs + wanted > maxRuns) {
      if (runs === 0) failure = `the budget leaves it ${Math.max(0, maxRuns)} runs, and a round takes ${wanted}`;
      cutShort = " The ceiling on calls ended it early.";
      return null;
    }
    const before = soFar();
    const campaigns = await runArms(bench, arms, tasks, ({ done, spent }) =>
      plan.onProgress({ done: runs + done, total: Math.min(most_runs, maxRuns), spent }, before),
    );
    const [own] = campaigns;
    const skipped = campaigns.flatMap(({ cells }) => cells).find(({ status }) => status === "skipped");
    if (skipped || !own?.score) {
      failure = skipped?.reason ?? `the baseline got no score, as ${own?.cells[0]?.reason}`;
      return null;
    }
    runs += wanted;
    for (const [index, player] of players.entries())
      player.model ??= campaigns[index]?.cells.find(({ run }) => run?.model)?.run?.model ?? null;
    return campaigns.map((campaign) => resultsOf(own, campaign));
  }

  const winner = await playRounds({ baseline, candidates, samples, cheaper, play });
  if (failure) {
    const note = `The tournament could not finish: ${failure}.`;
    return { status: "not_scored", note, tournament: runs > 0 ? soFar() : undefined };
  }
  const tournament = { ...soFar(), winner: winner?.id ?? null };
  const played = `on ${baseline.results.length} independent validation tasks, in ${runs} of ${most_runs} possible runs.${cutShort}`;
  const won = `Of ${candidates.length} candidates, ${winner?.id} ${cheaper ? "was the cheapest within the margin" : "won"}`;
  if (winner) return { winner: winner.arm, tournament, note: `${won} ${played}` };
  const aim = cheaper ? "was no worse and cheaper" : "beat the baseline";
  const price = candidates.some(({ dropped }) => dropped === NO_PRICE)
    ? ` If a price is missing, ${HOW_TO_SET_PRICE}`
    : "";
  const note = `None of ${candidates.length} candidates ${aim} ${played} The holdout was not used.${price}`;
  return { status: "no_improvement", tournament, note };
}

/** A winner is kept. Resumed, a cycle could otherwise retry excluded runs, find another, and spend the holdout twice. */
export async function settledTournament(bench: Bench, plan: TournamentPlan): Promise<TournamentResult> {
  const key = `tournament/${hashOf([plan.cycle, plan.candidates, plan.validation, plan.cheaper ?? null])}`;
  const result = (await bench.storage.get<TournamentResult>(key)) ?? (await runTournament(bench, plan));
  if ("winner" in result) await bench.storage.set(key, result);
  return result;
}
