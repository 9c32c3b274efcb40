import { skipToken, useQuery } from "@tanstack/react-query";
import { ArrowRight } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Link } from "react-router";
import type { BodyOf } from "../../api/client.ts";
import type { RulePreview as Preview } from "../../api/rules.ts";
import { api } from "../api/client.ts";
import { OutcomeBadge } from "../components/outcomes.tsx";
import { Failure } from "../components/states.tsx";
import { plural } from "../lib/format.ts";

export type RuleDraft = BodyOf<"POST /v1/rules">;

/** A preview derives hundreds of turns, so it waits for the typing to stop. */
const TYPING_PAUSE_MS = 400;

const Changes = ({ turns, changes }: Preview): ReactNode => (
  <>
    <p>
      In the newest {plural(turns, "turn")} that it could apply to{changes.length > 0 ? ":" : ", nothing would change."}
    </p>
    {changes.map(({ from, to, calls, examples }) => (
      <div key={from + to} className="row">
        <OutcomeBadge outcome={from} /> <ArrowRight role="img" aria-label="becomes" /> <OutcomeBadge outcome={to} />
        <b className="grow">{plural(calls, "call")}</b>
        <Link to={`/trajectories/${examples[0]}`} target="_blank">
          See one
        </Link>
      </div>
    ))}
  </>
);

export function RulePreview({ draft }: { draft: RuleDraft | undefined }): ReactNode {
  const [settled, setSettled] = useState(draft);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(draft), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [draft]);
  const { data, error } = useQuery({
    queryKey: ["rule preview", settled],
    queryFn: settled ? () => api.call("POST /v1/rules/preview", { body: settled }) : skipToken,
  });
  const isCurrent = draft === settled;
  if (error && isCurrent) return <Failure error={error} />;
  return (
    <div className="preview" role="status">
      <span className="label">What would change</span>
      {data && isCurrent ? (
        <Changes {...data} />
      ) : (
        <p className="muted">{draft ? "Trying the rule…" : "Fill in the rule to see."}</p>
      )}
    </div>
  );
}
