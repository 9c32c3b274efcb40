import type { ReactNode } from "react";
import { CartesianGrid, Line, LineChart, ReferenceLine, XAxis, YAxis } from "recharts";
import type { Attempt } from "../../api/cycles.ts";
import { Badge } from "../components/badge.tsx";
import { Fold } from "../components/fold.tsx";
import { Card } from "../components/layout.tsx";
import { AXIS } from "../lib/chart.ts";
import { formatScore } from "../lib/format.ts";
import { TextDiff } from "../releases/content-diff.tsx";

const Scores = ({ attempts }: { attempts: Attempt[] }): ReactNode => (
  <LineChart
    responsive
    className="chart still"
    role="img"
    aria-label="Validation score by generation"
    accessibilityLayer={false}
    data={attempts}
    margin={{ top: 16, right: 24, bottom: 4, left: 4 }}
  >
    <CartesianGrid vertical={false} stroke="var(--line)" />
    <XAxis dataKey="generation" {...AXIS} padding={{ left: 24, right: 24 }} />
    <YAxis {...AXIS} width={46} domain={[0, 1]} tickFormatter={formatScore} />
    <ReferenceLine y={attempts[0]?.score ?? undefined} stroke="var(--muted)" strokeDasharray="3 3" />
    <Line
      dataKey="score"
      connectNulls
      stroke="var(--series-1)"
      strokeWidth={1.75}
      dot={{ r: 3.5, fill: "var(--series-1)" }}
      activeDot={false}
      isAnimationActive={false}
    />
  </LineChart>
);

function Generation({ attempt, parent, isBest }: { attempt: Attempt; parent?: Attempt; isBest: boolean }): ReactNode {
  const { generation, prompt, score, rejected } = attempt;
  const known = new Set(parent?.prompt.split("\n"));
  const gist = parent && prompt.split("\n").find((line) => line.trim() && !known.has(line));
  const line = (
    <>
      <b className="ordinal">{generation}</b>
      <span className="grow cut">{attempt.parent === null ? "The baseline" : (gist ?? "No new line")}</span>
      {isBest && <Badge tone="ok">best</Badge>}
      {rejected && <Badge>dropped</Badge>}
      <span className="score">{formatScore(score)}</span>
    </>
  );
  return (
    <Fold line={line}>
      {rejected && <p>Dropped because {rejected}.</p>}
      {prompt === "" ? (
        <p className="absent">It adds no prompt.</p>
      ) : (
        <TextDiff
          name={parent ? `Against generation ${parent.generation}` : "Prompt"}
          before={(parent ?? attempt).prompt}
          after={prompt}
        />
      )}
    </Fold>
  );
}

/** Every prompt that the search tried, with its score on the validation tasks. */
export function Generations({ attempts }: { attempts: Attempt[] }): ReactNode {
  const best = attempts.reduce((leader, other) => ((other.score ?? 0) > (leader.score ?? 0) ? other : leader));
  return (
    <Card
      title="Score by generation"
      actions={<small>On the validation tasks. The dashes are the baseline.</small>}
      flush
    >
      <Scores attempts={attempts} />
      <ol className="folds ruled" aria-label="Generations">
        {attempts.map((attempt) => (
          <Generation
            key={attempt.generation}
            attempt={attempt}
            parent={attempts.find(({ generation }) => generation === attempt.parent)}
            isBest={attempt === best && attempts.length > 1}
          />
        ))}
      </ol>
    </Card>
  );
}
