import type { ReactNode } from "react";
import type { Compared, Difference, Interval, Measure } from "../../api/slices.ts";
import { formatCost } from "../../lib/money.ts";
import { useRoute } from "../api/queries.ts";
import { Badge, type Tone } from "../components/badge.tsx";
import { IntervalBar } from "../components/interval.tsx";
import { Loaded } from "../components/states.tsx";
import { type Column, Table } from "../components/table.tsx";
import { formatLatency, formatPoints, formatScore, formatShare, NONE, plural } from "../lib/format.ts";
import type { Slice } from "../lib/slice.ts";

interface Reading {
  label: string;
  format(value: number): string;
  /** What its `n` counts. */
  of: string;
  isGood?: boolean;
}

const share = (value: number): string => formatShare(value, 1);

const READINGS: Record<Measure, Reading> = {
  failure_rate: { label: "Failed turns", format: share, of: "turn" },
  tool_failure_rate: { label: "Failed tool calls", format: share, of: "call" },
  finding_rate: { label: "Turns with a finding", format: share, of: "turn" },
  mean_reward: { label: "Mean reward", format: formatScore, of: "turn", isGood: true },
  cost_per_turn: { label: "Cost of a turn", format: formatCost, of: "turn" },
  mean_ms: { label: "Mean duration", format: formatLatency, of: "turn" },
};

type Row = Compared & { measure: Measure; label?: string };

const toneOf = ({ measure, difference: { verdict } }: Row): Tone => {
  if (verdict === "unclear") return "neutral";
  return (verdict === "higher") === Boolean(READINGS[measure].isGood) ? "ok" : "failed";
};

function Side({ of: { value, low, high, n }, measure }: { of: Interval; measure: Measure }): ReactNode {
  const { format, of } = READINGS[measure];
  if (value === null) return NONE;
  return (
    <>
      <b>{format(value)}</b>
      <small className="under">
        {low !== null && high !== null && `${format(low)} to ${format(high)}, `}
        {plural(n, of)}
      </small>
    </>
  );
}

function Change({ of: { value, low, high }, measure }: { of: Difference; measure: Measure }): ReactNode {
  const { format } = READINGS[measure];
  const signed = (change: number): string =>
    format === share ? formatPoints(change) : (["-", "", "+"][Math.sign(change) + 1] ?? "") + format(Math.abs(change));
  if (value === null) return NONE;
  return (
    <>
      <b>
        {signed(value)} {format === share && "points"}
      </b>
      <small className="under">
        {low === null || high === null ? "too few for an interval" : `${signed(low)} to ${signed(high)}`}
      </small>
    </>
  );
}

function Verdict(row: Row): ReactNode {
  const { value: mean, low, high, verdict } = row.difference;
  if (mean === null) return NONE;
  const reach = Math.max(Math.abs(low ?? 0), Math.abs(high ?? 0)) * 1.1 || 1;
  return (
    <span className="estimate verdict">
      <Badge tone={toneOf(row)}>{verdict}</Badge>
      {low !== null && high !== null && (
        <IntervalBar of={{ mean, low, high }} scale={[-reach, reach]} tone={toneOf(row)} />
      )}
    </span>
  );
}

interface TableProps {
  label: string;
  headers: [a: string, b: string];
  rows: Row[];
}

export function ComparedTable({ label, headers: [first, second], rows }: TableProps): ReactNode {
  const columns: Column<Row>[] = [
    { header: "Measure", cell: ({ measure, label }) => label ?? READINGS[measure].label },
    { header: first, cell: ({ a, measure }) => <Side of={a} measure={measure} /> },
    { header: second, cell: ({ b, measure }) => <Side of={b} measure={measure} /> },
    { header: "Difference", cell: ({ difference, measure }) => <Change of={difference} measure={measure} /> },
    { header: "Verdict", cell: (row) => <Verdict {...row} /> },
  ];
  return (
    <div className="compared">
      <Table label={label} columns={columns} rows={rows} keyOf={({ measure }) => measure} />
    </div>
  );
}

interface Props extends Pick<TableProps, "headers"> {
  slice: Slice;
  by: string;
  keys: [a: string | null, b: string | null];
}

/** Two groups of a slice, side by side. */
export function Comparison({ slice, by, keys: [a, b], headers }: Props): ReactNode {
  return (
    <Loaded query={useRoute("GET /v1/stats/compare", { query: { ...slice.query, by, a, b } })}>
      {({ items }) => (
        <>
          <ComparedTable label="Comparison" headers={headers} rows={items} />
          <p className="card-note">
            Intervals are of 95%, and count conversations as the samples. A difference may come from anything else in
            which the two differ.
          </p>
        </>
      )}
    </Loaded>
  );
}
