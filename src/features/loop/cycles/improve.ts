import type { Arm } from "../../../api/campaigns.ts";
import type { Arms, CycleEnding, CycleProgress } from "../../../api/cycles.ts";
import type { AgentProfile } from "../../../api/profile.ts";
import type { Splits, Task } from "../../../api/tasks.ts";
import { MAX_CONTENDERS } from "../../../api/tournament-text.ts";
import type { Tournament } from "../../../api/tournaments.ts";
import type { HoldoutSummary } from "../../../api/verdicts.ts";
import { assertAlpha } from "../../../lib/statistics.ts";
import { hashOf, seedOf } from "../../../model/hash.ts";
import { OverQuota } from "../../../model/usage.ts";
import { identityOf, refuseOverlap, splitTasks } from "../../tasks/index.ts";
import { type Bench, type BenchOptions, benchOf } from "../campaigns/bench.ts";
import { armOf, type Progress, runArms } from "../campaigns/campaign.ts";
import { defaultGates, gatesForCheaper } from "../gates/defaults.ts";
import { type Gate, runGates } from "../gates/gate.ts";
import { cheaperOf, type GoalOptions } from "../gates/goal.ts";
import { type HoldoutPlan, isLargeEnough, type LedgerEntry, planHoldout } from "../gates/ledger.ts";
import type { Optimiser } from "../optimisers/optimiser.ts";
import { type Contender, settledTournament } from "../tournaments/tournament.ts";
import { bestPrompt } from "./best-prompt.ts";
import { EMPTY_HISTORY, type History, nextHistory } from "./history.ts";
import { describeReport, describeShortage } from "./notes.ts";
import { runsToMeasure } from "./run-counts.ts";
import type { SearchResult } from "./search.ts";

export interface ImproveOptions extends BenchOptions, GoalOptions {
  /** A list is split by group or identity. */
  tasks: Task[] | Splits;
  baseline?: Partial<Arm>;
  /** Give an optimiser to search for a prompt, a candidate to measure just that, or candidates for a tournament. */
  optimiser?: Optimiser;
  candidate?: Partial<Arm>;
  candidates?: Contender[];
  /** The agent's own prompt, tools and kinds of error, for the optimiser. */
  profile?: Partial<AgentProfile>;
  gates?: Gate[];
  /** The chance, over all candidates ever tried on a holdout, of passing one that is no better. */
  alpha?: number;
  /** Runs of the agent that the search may use. */
  maxSearchRuns?: number;
  /** About how many calls one run makes, where the dispatcher meters them. */
  callsInRun?: number;
  onProgress?(progress: CycleProgress): void;
}

export interface CycleResult extends NonNullable<CycleEnding["result"]> {
  status: Exclude<CycleEnding["status"], "failed" | "cancelled">;
  note: string;
  arms: Arms | null;
}

export const DEFAULT_ALPHA = 0.05;
export const [LEDGER, HISTORY] = ["ledger", "history"];
const summaryOf = ({ tasks, ...summary }: HoldoutPlan): HoldoutSummary => summary;

/** A call ceiling must still cover the holdout after a search or a tournament. */
function runsToSpare({ budget, judges, repeats }: Bench, holdout: Task[], { callsInRun = 1 }: ImproveOptions): number {
  const callsPerRun = callsInRun + judges.filter(({ kind }) => kind === "model").length;
  const affordable = Math.floor((budget.ceiling.maxCalls ?? Infinity) / callsPerRun);
  return affordable - runsToMeasure(holdout, repeats);
}

function assertOneJob({ optimiser, candidate, candidates, goal }: ImproveOptions, baseline: Arm): void {
  if ([optimiser, candidate, candidates].filter(Boolean).length !== 1)
    throw new TypeError("give either an optimiser or a candidate, or candidates for a tournament");
  if (optimiser && goal === "cheaper") throw new TypeError("the goal cheaper needs a candidate");
  const contents = (candidate ? [candidate] : (candidates ?? [])).map((arm) => hashOf(armOf(arm)));
  if (contents.includes(hashOf(baseline))) throw new TypeError("the candidate is the baseline");
  if (!candidates) return;
  if (candidates.length < 2 || candidates.length > MAX_CONTENDERS)
    throw new RangeError(`a tournament takes 2 to ${MAX_CONTENDERS} candidates`);
  const ids = candidates.flatMap(({ id }) => id || []);
  if (Math.min(new Set(ids).size, new Set(contents).size) < candidates.length)
    throw new TypeError("each candidate needs an id and content of its own");
}

/**
 * One cycle: a search or a tournament, which never sees the holdout, and then the gates for its winner.
 * It changes no agent. Run again with the same storage after a kill, it resumes; one storage serves one cycle at a time.
 */
export async function improve(options: ImproveOptions): Promise<CycleResult> {
  const { optimiser, candidates, alpha = DEFAULT_ALPHA, gates = defaultGates(), profile = {} } = options;
  const [baseline, { maxSearchRuns = 150 }] = [armOf(options.baseline), options];
  assertOneJob(options, baseline);
  assertAlpha(alpha);
  const cheaper = cheaperOf(options);
  const splits = Array.isArray(options.tasks) ? splitTasks(options.tasks) : options.tasks;
  refuseOverlap(splits);
  const bench = benchOf(options);
  const { storage, budget } = bench;

  const history = (await storage.get<History>(HISTORY)) ?? EMPTY_HISTORY;
  const ledger = (await storage.get<LedgerEntry[]>(LEDGER)) ?? [];
  const cycle = hashOf([bench.agent, bench.seed, history.cycles, baseline]);
  let plan = planHoldout(
    splits.holdout,
    ledger.filter((entry) => entry.cycle !== cycle),
    alpha,
    cheaper?.margin,
  );
  let search: SearchResult = { attempts: [], campaigns: [] };
  let tournament: Tournament | undefined;
  const soFar = (): Pick<CycleProgress, "holdout" | "attempts" | "tournament"> => ({
    holdout: summaryOf(plan),
    attempts: search.attempts,
    ...(tournament && { tournament }),
  });
  const tell = (stage: CycleProgress["stage"], progress?: Progress, news?: Partial<CycleProgress>): void =>
    options.onProgress?.({
      done: 0,
      total: 0,
      spent: { ...budget.spent },
      ...progress,
      stage,
      ...soFar(),
      ...news,
    });
  const end = (ending: Pick<CycleResult, "status" | "note"> & Partial<CycleResult>): CycleResult => ({
    ...soFar(),
    candidate: null,
    report: null,
    arms: null,
    spent: budget.spent,
    ...ending,
  });
  const remember = (held?: string): Promise<void> =>
    storage.set(HISTORY, nextHistory(history, bench, search, splits.train, held));

  tell("plan");
  if (!isLargeEnough(plan)) return end({ status: "too_few_tasks", note: describeShortage(plan) });
  let candidate = armOf(options.candidate);
  let preface = "";
  if (optimiser) {
    const found = await bestPrompt(bench, {
      optimiser,
      baseline,
      splits,
      hindsight: history,
      profile,
      seed: seedOf(cycle),
      maxRuns: Math.min(maxSearchRuns, runsToSpare(bench, plan.tasks, options)),
      onProgress: (progress, attempts) => tell("search", progress, { attempts }),
    });
    search = found.search ?? search;
    if ("status" in found) {
      if (found.search) await remember();
      return end({ status: found.status, note: found.note });
    }
    candidate = found.winner;
  }
  if (candidates) {
    const played = await settledTournament(bench, {
      baseline,
      candidates,
      validation: splits.validation,
      cheaper,
      maxRuns: runsToSpare(bench, plan.tasks, options),
      cycle,
      onProgress: (progress, latest) => tell("tournament", progress, { tournament: latest }),
    });
    tournament = played.tournament;
    if ("status" in played) return end({ status: played.status, note: played.note });
    [candidate, preface] = [played.winner, `${played.note} `];
  }

  // Written before the first holdout run, so that a cycle which dies has still spent its share.
  const entry = { cycle, candidate: hashOf(candidate) };
  const earlier = ledger.filter((other) => other.cycle !== entry.cycle || other.candidate !== entry.candidate);
  plan = planHoldout(splits.holdout, earlier, alpha, cheaper?.margin);
  await storage.set(LEDGER, [...earlier, { ...entry, tasks: plan.tasks.map(identityOf) }]);
  // No score is shown of a measurement that a quota cuts short, so it must not wear the holdout.
  async function giveBack(error: unknown): Promise<never> {
    if (error instanceof OverQuota) await storage.set(LEDGER, earlier);
    throw error;
  }
  const [before, after] = await runArms(bench, [baseline, candidate], plan.tasks, (progress) =>
    tell("holdout", progress),
  ).catch(giveBack);
  if (after.score === null) {
    // Nothing was learnt about the candidate, so a missing worker or a dead judge must not wear the holdout.
    await storage.set(LEDGER, earlier);
    await remember();
    return end({ status: "not_scored", note: `${preface}The candidate was not measured: ${after.cells[0]?.reason}.` });
  }
  const arms = { baseline: before, candidate: after };
  tell("gates");
  const report = await runGates(cheaper ? gatesForCheaper(gates, cheaper.minSaving) : gates, {
    ...arms,
    alpha: plan.alpha,
    margin: cheaper?.margin,
    anchors: history.anchors,
    bench,
  }).catch(giveBack);
  tell("gates");
  const wasTried = report.gates.some(({ status }) => status === "fail");
  await remember(optimiser && wasTried ? candidate.prompt?.text : undefined);
  return end({ status: "measured", note: preface + describeReport(report, arms), candidate, report, arms });
}
