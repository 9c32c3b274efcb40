import type { ReactNode } from "react";
import type { Pair } from "../lib/arm-pairs.ts";
import { formatScore } from "../lib/format.ts";
import { TaskFacts } from "../tasks/task-details.tsx";
import { ArmRun } from "./arm-run.tsx";

export const PairScores = ({ pair: { baseline, candidate } }: { pair: Pair }): ReactNode => (
  <span className="score">
    {formatScore(baseline)} → {formatScore(candidate)}
  </span>
);

/** A holdout task, and what both arms did with it. */
export const PairRuns = ({ pair: { task, runs } }: { pair: Pair }): ReactNode => (
  <>
    <TaskFacts task={task} />
    {runs.map((run) => {
      const repeat = runs.length > 1 ? `, run ${run.baseline.repeat + 1}` : "";
      return (
        <div key={run.baseline.repeat} className="side-by-side">
          <ArmRun name={`Baseline${repeat}`} cell={run.baseline} />
          <ArmRun name={`Candidate${repeat}`} cell={run.candidate} />
        </div>
      );
    })}
  </>
);
