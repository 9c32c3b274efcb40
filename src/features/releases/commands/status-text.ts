import type { ReleaseView } from "../../../api/releases.ts";
import type { AgentStatus, Outcomes } from "../../../api/status.ts";
import { type Fact, factLines, oneLine } from "../../../lib/terminal/output.ts";
import { describeCounts } from "../../outcome-text.ts";
import { summariseContent, summariseDecision } from "./release-text.ts";
import { errorLines, type ToolError } from "./tool-errors.ts";

const outcomes = ({ turns, tool_calls }: Outcomes): string =>
  `turns ${describeCounts(turns)}; tool calls ${describeCounts(tool_calls)}`;

const brief = (release: ReleaseView): string =>
  [`${release.id}  ${summariseContent(release)}`, summariseDecision(release) ?? release.concerns.join(", ")]
    .filter(Boolean)
    .join("; ");

export function describeAgent(status: AgentStatus & { errors: ToolError[] }): string {
  const [headline, ...kinds] = errorLines(status.errors);
  const { active, previous, candidates, activation } = status;
  const facts: Fact[] = [
    ["Last span", status.last_span_at ?? "never"],
    [
      "Last fetch",
      status.last_fetch_at ??
        (active?.prompt || active?.model ? "never: nothing has asked for the active release" : null),
    ],
    ["Turns", describeCounts(status.turns)],
    ["Tool calls", describeCounts(status.tool_calls)],
    ["Active", active ? brief(active) : "no release"],
    [
      "Running",
      activation && `${activation.on_active} of the last ${activation.recent_turns} user turns since ${activation.at}`,
    ],
    ["Before", activation && outcomes(activation.before)],
    ["After", activation && outcomes(activation.after)],
    ["Advice", activation?.rollback_advice],
    ["Baseline", active && `${active.baseline.state}: ${active.baseline.reason}`],
    ["Previous", previous && brief(previous)],
    ...candidates.map((candidate): Fact => ["Candidate", brief(candidate)]),
    ["Errors", headline],
  ];
  const lines = [...factLines(facts, 11), ...kinds.map((line) => `  ${line}`)];
  return [oneLine(status.agent), ...lines.map((line) => `  ${line}`)].join("\n");
}
