import { type ReactNode, useMemo } from "react";
import type { Step } from "../../api/turn-steps.ts";
import type { Trajectory } from "../../api/turns.ts";
import { Message } from "../components/message.tsx";
import { Code, LongText, NotCaptured } from "../components/text.tsx";
import { formatCount, plural } from "../lib/format.ts";
import { useUrlState } from "../lib/url.ts";
import { StepList } from "./step-list.tsx";
import { Evidence } from "./step-parts.tsx";
import { hasWords, searchTextOf } from "./steps.ts";

function Answer({ turn: { output, outcome, input } }: { turn: Trajectory }): ReactNode {
  if (output !== null) return <LongText text={output} />;
  // Where the input was captured, an answer would have been too.
  return outcome === "ok" || input === null ? <NotCaptured /> : <span className="absent">no answer</span>;
}

export function Conversation({ turn, steps }: { turn: Trajectory; steps: Step[] }): ReactNode {
  const { q, only } = useUrlState().params;
  const below = useMemo(() => Map.groupBy(steps, ({ sub_agent }) => sub_agent), [steps]);
  const found = useMemo(
    () =>
      q || only
        ? steps.filter((step) => (only ?? step.outcome) === step.outcome && (!q || hasWords(searchTextOf(step), q)))
        : undefined,
    [steps, q, only],
  );
  return (
    <div className="stack conversation">
      {turn.system_prompt !== null && (
        <details>
          <summary>System prompt</summary>
          <Code value={turn.system_prompt} name="system prompt" />
        </details>
      )}
      <Message from={turn.kind === "user" ? "User" : "Input"} side="user">
        {turn.input === null ? <NotCaptured /> : <LongText text={turn.input} />}
      </Message>
      {found && (
        <p className="muted" role="status">
          {formatCount(found.length)} of {plural(steps.length, "step")} match.
        </p>
      )}
      {steps.length === 0 && <p className="absent">No model or tool call was recorded.</p>}
      <StepList turn={turn} steps={found ?? below.get(null) ?? []} below={found ? new Map() : below} depth={0} />
      <Message from={turn.agent} side="agent">
        <Answer turn={turn} />
      </Message>
      {turn.outcome !== "ok" && <Evidence {...turn} />}
    </div>
  );
}
