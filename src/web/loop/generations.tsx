import type { ReactNode } from "react";
import { CartesianGrid, Line, LineChart, ReferenceLine, XAxis, YAxis } from "recharts";
import type { Attempt } from "../../api/cycles.ts";
import type { ReleasePrompt } from "../../model/release-content.ts";
import { useProfile } from "../api/queries.ts";
import { Badge } from "../components/badge.tsx";
import { Fold } from "../components/fold.tsx";
import { Card } from "../components/layout.tsx";
import { AXIS } from "../lib/chart.ts";
import { formatScore } from "../lib/format.ts";
import { wholePrompt } from "../lib/prompts.ts";
import { PromptDiff } from "../releases/prompt-diff.tsx";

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

const promptOf = (attempt: Attempt | undefined): ReleasePrompt | null =>
  attempt?.prompt ? { text: attempt.prompt, mode: attempt.mode ?? "append" } : null;

interface GenerationProps {
  agent: string;
  /** The agent's own prompt. */
  own: string | null;
  attempt: Attempt;
  parent?: Attempt;
  isBest: boolean;
}

function Generation({ agent, own, attempt, parent, isBest }: GenerationProps): ReactNode {
  const { generation, prompt, score, rejected } = attempt;
  const known = new Set(wholePrompt(attempt.mode === "replace" ? own : null, promptOf(parent)).split("\n"));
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
        <PromptDiff
          agent={agent}
          name={parent ? `Against generation ${parent.generation}` : "Prompt"}
          from={promptOf(parent)}
          to={promptOf(attempt)}
        />
      )}
    </Fold>
  );
}

/** Every prompt that the search tried, with its score on the validation tasks. */
export function Generations({ agent, attempts }: { agent: string; attempts: Attempt[] }): ReactNode {
  const hasEdits = attempts.some(({ mode }) => mode === "replace");
  const own = useProfile(agent, hasEdits).data?.system_prompt ?? null;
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
            agent={agent}
            own={own}
            attempt={attempt}
            parent={attempts.find(({ generation }) => generation === attempt.parent)}
            isBest={attempt === best && attempts.length > 1}
          />
        ))}
      </ol>
    </Card>
  );
}
