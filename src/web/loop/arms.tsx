import { type ReactNode, useMemo } from "react";
import type { Arms } from "../../api/cycles.ts";
import type { Estimate } from "../../lib/statistics.ts";
import { Badge, type Tone } from "../components/badge.tsx";
import { InBatches } from "../components/batches.tsx";
import { Filter } from "../components/filters.tsx";
import { Fold } from "../components/fold.tsx";
import { Estimated } from "../components/interval.tsx";
import { Card } from "../components/layout.tsx";
import { Empty } from "../components/states.tsx";
import { type Column, Table } from "../components/table.tsx";
import { type Pair, pairsOf, RESULTS, type Result } from "../lib/arm-pairs.ts";
import { formatCount, sentence } from "../lib/format.ts";
import { useUrlState } from "../lib/url.ts";
import { PairRuns, PairScores } from "./pair-runs.tsx";

const TONES: Record<Result, Tone> = { lost: "failed", unpaired: "unknown", won: "ok", tied: "neutral" };

type Measured = [name: string, baseline?: Estimate | null, candidate?: Estimate | null];

const Score = ({ of, tone }: { of?: Estimate | null; tone: Tone }): ReactNode =>
  of ? <Estimated of={of} scale={[0, 1]} tone={tone} /> : <span className="absent">not scored</span>;

const COLUMNS: Column<Measured>[] = [
  { header: "Measure", cell: ([name]) => name },
  { header: "Baseline", cell: ([, baseline]) => <Score of={baseline} tone="neutral" /> },
  { header: "Candidate", cell: ([, , candidate]) => <Score of={candidate} tone="info" /> },
];

export function ArmScores({ baseline, candidate }: Arms): ReactNode {
  const rows: Measured[] = [
    ["Score", baseline.score, candidate.score],
    ...Object.keys({ ...baseline.dimensions, ...candidate.dimensions }).map(
      (name): Measured => [name, baseline.dimensions[name], candidate.dimensions[name]],
    ),
  ];
  const unscored = baseline.excluded + baseline.skipped + candidate.excluded + candidate.skipped;
  const note = `With 95% intervals.${unscored > 0 ? ` Runs without a score: ${formatCount(unscored)}.` : ""}`;
  return (
    <Card title="Scores on the holdout" actions={<small>{note}</small>} flush>
      <Table label="Scores on the holdout" columns={COLUMNS} rows={rows} keyOf={([name]) => name} />
    </Card>
  );
}

function PairItem({ pair, startsOpen }: { pair: Pair; startsOpen: boolean }): ReactNode {
  const { task, result } = pair;
  const line = (
    <>
      <span className="grow cut">{task.input}</span>
      {task.guard && <Badge>guard</Badge>}
      <PairScores pair={pair} />
      <span className="tag">
        <Badge tone={TONES[result]}>{result}</Badge>
      </span>
    </>
  );
  return (
    <Fold line={line} startsOpen={startsOpen}>
      <PairRuns pair={pair} />
    </Fold>
  );
}

export function ArmsByTask({ arms }: { arms: Arms }): ReactNode {
  const { result: wanted } = useUrlState().params;
  const pairs = useMemo(() => pairsOf(arms), [arms]);
  const having = (result: string): Pair[] => pairs.filter((pair) => pair.result === result);
  const listed = wanted ? having(wanted) : pairs;
  const filter = (
    <Filter
      name="result"
      label="The candidate's result"
      any={`All (${formatCount(pairs.length)})`}
      choices={RESULTS.map((result) => [result, `${sentence(result)} (${formatCount(having(result).length)})`])}
    />
  );
  return (
    <Card title="Both arms, task by task" actions={filter} flush>
      {listed.length === 0 && <Empty title="No task had this result" />}
      <InBatches items={listed} size={25}>
        {(shown) => (
          <ol className="folds" aria-label="Holdout tasks">
            {shown.map((pair, index) => (
              <PairItem key={pair.task.id} pair={pair} startsOpen={index === 0} />
            ))}
          </ol>
        )}
      </InBatches>
    </Card>
  );
}
