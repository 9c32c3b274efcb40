import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Finding } from "../../api/findings.ts";
import { useRoute } from "../api/queries.ts";
import { ReviewButton } from "../components/review-button.tsx";
import { Loaded } from "../components/states.tsx";
import { ChatTurn } from "../conversations/chat-turn.tsx";
import { plural, totalOf } from "../lib/format.ts";
import type { Slice } from "../lib/slice.ts";

const CALLS_SHOWN = 5;

/** A turn with its failed calls, which are what most findings are about. */
function Example({ id }: { id: string }): ReactNode {
  const query = { turn: true, role: "tool", outcome: "failed", limit: CALLS_SHOWN };
  return (
    <Loaded query={useRoute("GET /v1/trajectories/:id/steps", { params: { id }, query })}>
      {({ turn, items, totals }) =>
        turn && <ChatTurn turn={turn} calls={items} callCount={totalOf(totals.tool_calls)} isAlone />
      }
    </Loaded>
  );
}

export const FindingExamples = ({ finding, slice }: { finding: Finding; slice: Slice }): ReactNode => (
  <section className="stack" aria-label="Examples">
    <div className="row">
      <h2 className="grow">Examples</h2>
      <Link to={slice.turns()}>All {plural(finding.turns, "turn")}</Link>
      <ReviewButton slice={slice} />
    </div>
    {finding.example_ids.map((id) => (
      <Example key={id} id={id} />
    ))}
  </section>
);
