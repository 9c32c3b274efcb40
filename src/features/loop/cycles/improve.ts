import type { Arm } from "../../../api/campaigns.ts";
import type { Arms, Attempt, CycleEnding, CycleProgress } from "../../../api/cycles.ts";
import type { AgentProfile } from "../../../api/profile.ts";
import type { Splits, Task } from "../../../api/tasks.ts";
import type { HoldoutSummary } from "../../../api/verdicts.ts";
import { assertAlpha } from "../../../lib/statistics.ts";
import { hashOf, seedOf } from "../../../model/hash.ts";
import { identityOf, refuseOverlap, splitTasks } from "../../tasks/index.ts";
import { type Bench, type BenchOptions, benchOf } from "../campaigns/bench.ts";
import { armOf, type Progress, runArms } from "../campaigns/campaign.ts";
import { defaultGates, gatesForCheaper } from "../gates/defaults.ts";
import { type Gate, runGates } from "../gates/gate.ts";
import { type HoldoutPlan, isLargeEnough, type LedgerEntry, planHoldout } from "../gates/ledger.ts";
import type { Optimiser } from "../optimisers/optimiser.ts";
import { cheaperOf, type GoalOptions } from "./goal.ts";
import { EMPTY_HISTORY, type History, nextHistory } from "./history.ts";
import { describeReport, describeShortage } from "./notes.ts";
import { runsToMeasure } from "./run-counts.ts";
import { runSearch, type SearchResult, withPrompt } from "./search.ts";

export interface ImproveOptions extends BenchOptions, GoalOptions {
  /** A list is split by group or identity. */
  tasks: Task[] | Splits;
  baseline?: Partial<Arm>;
  /** Give an optimiser to search for a prompt, or a candidate to measure just that. */
  optimiser?: Optimiser;
  candidate?: Partial<Arm>;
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
const SATURATED_SCORE = 0.98;
const MIN_VALIDATION = 10;
/** The baseline and three ideas. */
const VALIDATIONS = 4;
export const [LEDGER, HISTORY] = ["ledger", "history"];
const summaryOf = ({ tasks, ...summary }: HoldoutPlan): HoldoutSummary => summary;

/** A call ceiling must still cover the holdout after the search. */
function searchAllowance({ budget, judges, repeats }: Bench, holdout: Task[], options: ImproveOptions): number {
  const { maxSearchRuns = 150, callsInRun = 1 } = options;
  const callsPerRun = callsInRun + judges.filter(({ kind }) => kind === "model").length;
  const affordable = Math.floor((budget.ceiling.maxCalls ?? Infinity) / callsPerRun);
  return Math.min(maxSearchRuns, affordable - runsToMeasure(holdout, repeats));
}

/** Mining keeps adding tasks, and validating on them all would soon leave no runs for ideas. */
function affordableSample(validation: Task[], runs: number): Task[] {
  const size = Math.max(MIN_VALIDATION, Math.floor(runs / VALIDATIONS));
  if (validation.length <= size) return validation;
  return validation.toSorted((a, b) => seedOf(a.id) - seedOf(b.id)).slice(0, size);
}

function describeSearch(attempts: Attempt[], score: string): string {
  const ideas = attempts.filter(({ prompt }) => prompt).length;
  if (ideas > 0) return `None of ${ideas} ideas beat the baseline's ${score} on the validation tasks.`;
  const advice =
    attempts.length > 0
      ? `The reflecting model wrote no usable prompt in ${attempts.length} tries, so name a stronger one.`
      : "The search reflected on nothing: it had too few runs, or no training task failed.";
  return `The baseline scores ${score} on the validation tasks. ${advice}`;
}

function winnerOf({ attempts }: SearchResult): Attempt | Pick<CycleResult, "status" | "note"> {
  const [baseline, ...others] = attempts;
  if (typeof baseline?.score !== "number")
    return {
      status: "not_scored",
      note: `The baseline was not measured: ${baseline?.rejected ?? "the ceiling was reached"}.`,
    };
  const [best] = others
    .filter(({ score }) => (score ?? 0) > (baseline.score ?? 0))
    .sort((a, b) => (b.score ?? 0) - (a.score ?? 0));
  if (best) return best;
  const score = baseline.score.toFixed(2);
  return baseline.score >= SATURATED_SCORE
    ? { status: "saturated", note: `The baseline already scores ${score} on the validation tasks. Add harder ones.` }
    : { status: "no_improvement", note: describeSearch(others, score) };
}

/**
 * One cycle: search on the training and validation tasks, then put the winner before the gates on the holdout.
 * It changes no agent. Run again with the same storage after a kill, it resumes; one storage serves one cycle at a time.
 */
export async function improve(options: ImproveOptions): Promise<CycleResult> {
  const { optimiser, alpha = DEFAULT_ALPHA, gates = defaultGates(), profile = {} } = options;
  if (!optimiser === !options.candidate) throw new TypeError("give either an optimiser or a candidate");
  assertAlpha(alpha);
  const cheaper = cheaperOf(options);
  if (cheaper && optimiser) throw new TypeError("the goal cheaper needs a candidate");
  const splits = Array.isArray(options.tasks) ? splitTasks(options.tasks) : options.tasks;
  refuseOverlap(splits);
  const bench = benchOf(options);
  const { storage, budget } = bench;
  const baseline = armOf(options.baseline);
  if (options.candidate && hashOf(armOf(options.candidate)) === hashOf(baseline))
    throw new TypeError("the candidate is the baseline");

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
  const tell = (stage: CycleProgress["stage"], progress?: Progress, attempts = search.attempts): void =>
    options.onProgress?.({
      done: 0,
      total: 0,
      spent: { ...budget.spent },
      ...progress,
      stage,
      holdout: summaryOf(plan),
      attempts,
    });
  const end = (ending: Pick<CycleResult, "status" | "note"> & Partial<CycleResult>): CycleResult => ({
    holdout: summaryOf(plan),
    attempts: search.attempts,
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
  if (optimiser) {
    if (splits.train.length === 0 || splits.validation.length === 0)
      return end({ status: "too_few_tasks", note: "A search needs training and validation tasks. Add some." });
    const maxRuns = searchAllowance(bench, plan.tasks, options);
    const validation = affordableSample(splits.validation, maxRuns / bench.repeats);
    if (maxRuns < 2 * validation.length * bench.repeats) {
      return end({
        status: "not_scored",
        note: `The budget leaves the search ${Math.max(0, maxRuns)} runs, too few to validate the baseline and one idea. Raise it.`,
      });
    }
    const onProgress = (progress: Progress, attempts: Attempt[]): void => tell("search", progress, attempts);
    search = await runSearch(bench, {
      optimiser,
      baseline,
      splits: { ...splits, validation },
      hindsight: history,
      profile,
      seed: seedOf(cycle),
      maxRuns,
      onProgress,
    });
    const winner = winnerOf(search);
    if ("status" in winner) return remember().then(() => end(winner));
    candidate = withPrompt(baseline, winner.prompt, winner.mode);
  }

  // Written before the first holdout run, so that a cycle which dies has still spent its share.
  const entry = { cycle, candidate: hashOf(candidate) };
  const earlier = ledger.filter((other) => other.cycle !== entry.cycle || other.candidate !== entry.candidate);
  plan = planHoldout(splits.holdout, earlier, alpha, cheaper?.margin);
  await storage.set(LEDGER, [...earlier, { ...entry, tasks: plan.tasks.map(identityOf) }]);
  const [before, after] = await runArms(bench, [baseline, candidate], plan.tasks, (progress) =>
    tell("holdout", progress),
  );
  if (after.score === null) {
    // Nothing was learnt about the candidate, so a missing worker or a dead judge must not wear the holdout.
    await storage.set(LEDGER, earlier);
    await remember();
    return end({ status: "not_scored", note: `The candidate was not measured: ${after.cells[0]?.reason}.` });
  }
  const arms = { baseline: before, candidate: after };
  tell("gates");
  const report = await runGates(cheaper ? gatesForCheaper(gates, cheaper.minSaving) : gates, {
    ...arms,
    alpha: plan.alpha,
    margin: cheaper?.margin,
    anchors: history.anchors,
    bench,
  });
  tell("gates");
  const wasTried = report.gates.some(({ status }) => status === "fail");
  await remember(optimiser && wasTried ? candidate.prompt?.text : undefined);
  return end({ status: "measured", note: describeReport(report, arms), candidate, report, arms });
}
