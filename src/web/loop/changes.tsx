import { type ReactNode, useMemo } from "react";
import type { Arms, Change, Changes } from "../../api/cycles.ts";
import { Badge } from "../components/badge.tsx";
import { InBatches } from "../components/batches.tsx";
import { Fold } from "../components/fold.tsx";
import { Card } from "../components/layout.tsx";
import { type Pair, pairsOf } from "../lib/arm-pairs.ts";
import { PairRuns, PairScores } from "./pair-runs.tsx";
import { UNRECORDED } from "./run-view.tsx";

const FIRST_SHOWN = 3;

interface ExamplesProps {
  title: string;
  changes: Change[];
  pairs: Map<string, Pair>;
  /** What was wrong with the poorer of the two runs. */
  faultOf(change: Change): string;
}

function Examples({ title, changes, pairs, faultOf }: ExamplesProps): ReactNode {
  function exampleOf(change: Change): ReactNode {
    const pair = pairs.get(change.task_id);
    if (!pair) return null;
    const line = (
      <>
        <span className="grow">
          <span className="cut">{change.input}</span>
          <small className="cut">{faultOf(change)}</small>
        </span>
        {change.guard && <Badge>guard</Badge>}
        <PairScores pair={pair} />
      </>
    );
    return (
      <Fold key={change.task_id} line={line}>
        <PairRuns pair={pair} />
      </Fold>
    );
  }
  if (changes.length === 0) return null;
  return (
    <div className="examples">
      <h3>{title}</h3>
      <InBatches items={changes} size={FIRST_SHOWN}>
        {(shown) => (
          <ol className="folds" aria-label={title}>
            {shown.map(exampleOf)}
          </ol>
        )}
      </InBatches>
    </div>
  );
}

export function WhatChanged({ changes, arms }: { changes: Changes; arms: Arms }): ReactNode {
  const { summary, better, worse, unrecorded_calls } = changes;
  const pairs = useMemo(() => new Map(pairsOf(arms).map((pair) => [pair.task.id, pair])), [arms]);
  return (
    <Card title="What changed" actions={<small>On the holdout, the largest change first.</small>} flush>
      <div className="card-body">
        <p>{summary}</p>
        {unrecorded_calls > 0 && <small>{UNRECORDED}</small>}
      </div>
      <Examples title="Got worse" changes={worse} pairs={pairs} faultOf={({ candidate }) => `Now: ${candidate}`} />
      <Examples title="Got better" changes={better} pairs={pairs} faultOf={({ baseline }) => `Before: ${baseline}`} />
    </Card>
  );
}
