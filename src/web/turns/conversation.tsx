import type { ReactNode } from "react";
import { stepCountOf } from "../../api/turn-steps.ts";
import type { StepPage, TurnOutline } from "../../api/turns.ts";
import { Message } from "../components/message.tsx";
import { Loaded } from "../components/states.tsx";
import { Code, LongText, NotCaptured } from "../components/text.tsx";
import { formatCount, plural } from "../lib/format.ts";
import { useUrlState } from "../lib/url.ts";
import { PagedSteps } from "./step-list.tsx";
import { Evidence } from "./step-parts.tsx";
import { filterIn, type StepFilter, type StepPages, useSteps } from "./steps.ts";

export type SpokenTurn = Omit<TurnOutline, "system_prompt" | "tool_definitions">;

function Answer({ turn: { output, outcome, input } }: { turn: SpokenTurn }): ReactNode {
  if (output !== null) return <LongText text={output} />;
  // Where the input was captured, an answer would have been too.
  return outcome === "ok" || input === null ? <NotCaptured /> : <span className="absent">no answer</span>;
}

/** A turn's input and answer, around what was done between them. */
export const Exchange = ({ turn, children }: { turn: SpokenTurn; children: ReactNode }): ReactNode => (
  <>
    <Message from={turn.kind === "user" ? "User" : "Input"} side="user">
      {turn.input === null ? <NotCaptured /> : <LongText text={turn.input} />}
    </Message>
    {children}
    <Message from={turn.agent} side="agent">
      <Answer turn={turn} />
    </Message>
    {turn.outcome !== "ok" && <Evidence {...turn} />}
  </>
);

function ChosenSteps({ turn, filter }: { turn: TurnOutline; filter: StepFilter }): ReactNode {
  const pages = useSteps(turn.id, { ...filter, fold: "auto" }, { keepsLast: true });
  const isFlat = Boolean(filter.q || filter.outcome);
  return (
    <Loaded query={pages}>
      {(page) => (
        <>
          {isFlat && (
            <p className="muted" role="status">
              {pages.isPlaceholderData
                ? "Looking…"
                : `${formatCount(page.total)} of ${plural(stepCountOf(page.totals), "step")} match.`}
            </p>
          )}
          <PagedSteps turn={turn} pages={pages} page={page} subAgent={null} depth={0} isFlat={isFlat} />
        </>
      )}
    </Loaded>
  );
}

interface Props {
  turn: TurnOutline;
  /** The steps that came with the turn, which serve while none are chosen. */
  pages: StepPages;
  page: StepPage;
}

export function Conversation({ turn, pages, page }: Props): ReactNode {
  const filter = filterIn(useUrlState().params);
  return (
    <div className="stack conversation">
      {turn.system_prompt !== null && (
        <details>
          <summary>System prompt</summary>
          <Code value={turn.system_prompt} name="system prompt" />
        </details>
      )}
      <Exchange turn={turn}>
        {page.total === 0 && <p className="absent">No model or tool call was recorded.</p>}
        {Object.values(filter).some(Boolean) ? (
          <ChosenSteps turn={turn} filter={filter} />
        ) : (
          <PagedSteps turn={turn} pages={pages} page={page} subAgent={null} depth={0} />
        )}
      </Exchange>
    </div>
  );
}
