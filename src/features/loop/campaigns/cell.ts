import { sumOfCosts } from "../../../analysis/cost.ts";
import type { Arm, CellResult, Judgement } from "../../../api/campaigns.ts";
import type { Exclusion, Run } from "../../../api/rollouts.ts";
import type { Task } from "../../../api/tasks.ts";
import { meanOf } from "../../../lib/statistics.ts";
import { messageOf } from "../../../lib/text.ts";
import { hashOf, seedOf } from "../../../model/hash.ts";
import { checked, type Judge, scoreOf } from "../judges/judge.ts";
import { askerOf, type Bench, type Cell, cached } from "./bench.ts";
import { CeilingReached, costOf, isOutOfMeans } from "./budget.ts";

/** A judge that could not answer is an infrastructure fault, while a storage failure must stop the campaign. */
class JudgeFailure extends Error {}

/** An exclusion is not stored, so that running the campaign again retries it. */
async function runOf(bench: Bench, cell: Cell): Promise<Run | Exclusion> {
  const stored = await bench.storage.get<Run>(`run/${cell.key}`);
  if (stored) return stored;
  bench.budget.startCall();
  const startedAt = performance.now();
  let meteredCalls = 0;
  // A long prompt can have a higher price, which the tokens of a whole run would reach too soon.
  const costs: (number | null)[] = [];
  const metered: Cell["metered"] = async (model, call) => {
    if (meteredCalls++ > 0) bench.budget.startCall();
    const reply = await call();
    costs.push(bench.budget.charge({ model, provider: reply.provider, usage: reply.usage }));
    return reply;
  };
  let answer: Run | Exclusion;
  try {
    answer = await bench.dispatch({ ...cell, metered });
  } catch (error) {
    if (isOutOfMeans(error)) throw error;
    answer = { output: null, outcome: "failed", error: messageOf(error) };
  }
  bench.signal?.throwIfAborted();
  if (typeof answer !== "object" || answer === null)
    throw new TypeError("dispatch must resolve to { output } or { excluded }");
  if ("excluded" in answer) return answer;
  const run = { duration_ms: performance.now() - startedAt, model: cell.arm.model?.name, ...answer };
  if (costs.length > 0) run.cost_usd = sumOfCosts(costs);
  // A crash often has no usage to report, and must not end a campaign that has a cost ceiling.
  if (meteredCalls === 0 && (run.outcome !== "failed" || run.usage)) bench.budget.charge(run);
  await bench.storage.set(`run/${cell.key}`, run);
  return run;
}

async function judgementsOf(bench: Bench, { task, seed }: Cell, run: Run): Promise<CellResult["judgements"]> {
  const judgements: CellResult["judgements"] = [];
  for (const judge of bench.judges) {
    const judgeNow = async (): Promise<Judgement | null> => {
      try {
        return checked(await judge.judge(task, run, askerOf(bench, seed)));
      } catch (error) {
        throw isOutOfMeans(error) ? error : new JudgeFailure(`the judge ${judge.name} failed: ${messageOf(error)}`);
      }
    };
    const identity = ["judgement", judge.name, judge.fingerprint, seed, task, run];
    const judgement = await (judge.fingerprint === undefined ? judgeNow() : cached(bench, identity, judgeNow));
    if (judgement) judgements.push({ ...judgement, judge: judge.name, kind: judge.kind });
  }
  return judgements;
}

export async function runCell(bench: Bench, arm: Arm, task: Task, repeat: number): Promise<CellResult> {
  const seed = seedOf([bench.seed, task.id, repeat]);
  const cell = { key: hashOf([bench.agent, arm, task, repeat, seed]), task, arm, repeat, seed, signal: bench.signal };
  const result: CellResult = {
    task_id: task.id,
    repeat,
    status: "excluded",
    reason: null,
    run: null,
    judgements: [],
    score: null,
    verified: null,
    judged: null,
    cost: null,
  };
  try {
    const run = await runOf(bench, cell);
    if ("excluded" in run) return { ...result, reason: run.excluded };
    Object.assign(result, { run, cost: costOf(run, bench.budget.ceiling) });
    if (run.outcome === "failed") {
      const zeroIf = (isJudged: boolean): number | null => (isJudged ? 0 : null);
      const judged = zeroIf(bench.judges.some(({ kind }) => kind === "model"));
      return {
        ...result,
        status: "scored",
        reason: `the agent crashed: ${run.error ?? "no reason given"}`,
        score: 0,
        verified: zeroIf(Boolean(task.expect)),
        judged,
      };
    }
    const judgements = await judgementsOf(bench, cell, run);
    if (judgements.length === 0)
      return { ...result, reason: "no judge could score it: give the task checks, or add a model judge" };
    const meanBy = (kind?: Judge["kind"]): number | null =>
      meanOf(judgements.filter((one) => (kind ?? one.kind) === one.kind).map(scoreOf));
    return {
      ...result,
      status: "scored",
      judgements,
      score: meanBy(),
      verified: meanBy("deterministic"),
      judged: meanBy("model"),
    };
  } catch (error) {
    bench.signal?.throwIfAborted();
    if (error instanceof CeilingReached) return { ...result, status: "skipped", reason: error.message };
    if (error instanceof JudgeFailure) return { ...result, reason: error.message };
    throw error;
  }
}
