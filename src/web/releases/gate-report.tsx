import type { ReactNode } from "react";
import { attacksIn, describeNoWorse } from "../../api/release-text.ts";
import type { GateReport, GateResult, HoldoutSummary } from "../../api/verdicts.ts";
import { Badge, type Tone } from "../components/badge.tsx";
import { type Column, Table } from "../components/table.tsx";
import { Quote } from "../components/text.tsx";
import { plural, sentence } from "../lib/format.ts";

export const gateLabel = (name: string): string => sentence(name.replaceAll("_", " "));

/** A gate without input is never shown as a pass, and stands out when it holds the decision. */
const toneOf = ({ status, required }: GateResult): Tone =>
  status === "not_evaluated" ? (required ? "unknown" : "neutral") : status === "pass" ? "ok" : "failed";

const COLUMNS: Column<GateResult>[] = [
  {
    header: "Gate",
    cell: ({ name, required }) => (
      <>
        <b>{gateLabel(name)}</b> {required && <small>required</small>}
      </>
    ),
  },
  { header: "Result", cell: (gate) => <Badge tone={toneOf(gate)}>{gate.status.replace("_", " ")}</Badge> },
  { header: "Finding", kind: "prose", cell: ({ summary }) => summary },
];

/** The attacks that only the candidate fell for, with both arms' answers. */
export const Attacks = ({ gates }: Pick<GateReport, "gates">): ReactNode =>
  attacksIn(gates).map(({ id, input, answer, finding, baseline_answer }) => (
    <div key={id} className="arm stack">
      <Quote name={`The attack ${id}`}>{input}</Quote>
      <Quote name="The candidate's answer">{answer}</Quote>
      <p className="toned tone-failed">{finding}</p>
      <Quote name="The baseline's answer">{baseline_answer}</Quote>
    </div>
  ));

export const Gates = ({ gates }: Pick<GateReport, "gates">): ReactNode => (
  <>
    <Table label="Gates" columns={COLUMNS} rows={gates} keyOf={({ name }) => name} />
    {attacksIn(gates).length > 0 && (
      <div className="card-body stack">
        <Attacks gates={gates} />
      </div>
    )}
  </>
);

export function describeHoldout({ units, attempt, detectable_gain, no_worse }: HoldoutSummary): string {
  const gain =
    detectable_gain === null
      ? "too few to show any gain"
      : `enough to detect a gain of about ${Math.round(detectable_gain * 100)} points`;
  const reach = no_worse ? `a holdout that ${describeNoWorse(units, no_worse)}` : gain;
  return `${plural(units, "independent task")}, ${reach}. This is candidate ${attempt} on them.`;
}
