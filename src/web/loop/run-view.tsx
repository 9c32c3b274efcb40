import type { ReactNode } from "react";
import type { Run, RunToolCall } from "../../api/rollouts.ts";
import { Badge } from "../components/badge.tsx";
import { InBatches } from "../components/batches.tsx";
import { CallLine } from "../components/call-line.tsx";
import { Captured } from "../components/captured.tsx";
import { OutcomeIcon } from "../components/outcomes.tsx";
import { LongText } from "../components/text.tsx";
import { keyed } from "../lib/keyed.ts";

export const UNRECORDED = "A call without a recording gets no result, so nobody knows whether it would have worked.";

function Call({ call }: { call: RunToolCall }): ReactNode {
  const { name, outcome, arguments: given, result = null, error, unrecorded } = call;
  const badge = unrecorded && <Badge tone="unknown">no recording</Badge>;
  return (
    <CallLine icon={<OutcomeIcon outcome={outcome} />} name={name} badge={badge} given={given} error={error}>
      {error && <Captured name="Error" value={error} />}
      {unrecorded && <p className="muted">{UNRECORDED}</p>}
      {!unrecorded && (!error || (result !== null && result !== error)) && <Captured name="Result" value={result} />}
    </CallLine>
  );
}

function Calls({ calls }: { calls: Run["tool_calls"] }): ReactNode {
  if (!calls?.length)
    return <p className="absent">{calls ? "No tool was called." : "Tool calls were not observed."}</p>;
  return (
    <InBatches items={keyed(calls)} size={20}>
      {(shown) => (
        <ol>
          {shown.map((call) => (
            <li key={call.key}>
              <Call call={call} />
            </li>
          ))}
        </ol>
      )}
    </InBatches>
  );
}

/** A run's calls and its answer. */
export const RunView = ({ run: { tool_calls, output } }: { run: Run }): ReactNode => (
  <>
    <Calls calls={tool_calls} />
    <p className="as-typed">{output ? <LongText text={output} /> : <span className="absent">no answer</span>}</p>
  </>
);
