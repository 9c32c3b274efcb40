import type { ReactNode } from "react";
import type { KeyValue } from "../../api/otlp-json.ts";
import type { Step } from "../../api/turns.ts";
import { Captured, Fields } from "../components/captured.tsx";
import { Card, Facts } from "../components/layout.tsx";
import { Id } from "../components/text.tsx";
import { formatLatency } from "../lib/format.ts";
import { attributesOf, type SpanRow } from "../lib/span-rows.ts";
import { describeUsage, StepDetails, TotalsLine } from "./step-parts.tsx";

const STATUSES = ["unset", "ok", "error"];

const Attributes = ({ name, pairs = [], open }: { name: string; pairs?: KeyValue[]; open?: boolean }): ReactNode => (
  <details open={open}>
    <summary>
      {name} ({pairs.length})
    </summary>
    <Fields of={Object.entries(attributesOf(pairs))} />
  </details>
);

interface SpanDetailsProps {
  turnId: string;
  row: SpanRow;
  step: Step | undefined;
}

export function SpanDetails({ turnId, row: { span, duration, resource }, step }: SpanDetailsProps): ReactNode {
  const events = span.events?.map(({ name, attributes }) => ({ name, attributes: attributesOf(attributes) }));
  return (
    <Card title={span.name || "Span"}>
      {step && <StepDetails turnId={turnId} step={step} />}
      {step?.role === "agent" && <TotalsLine totals={step.totals} />}
      <Facts
        of={{
          Duration: formatLatency(duration),
          Tokens: step?.role === "model" && describeUsage(step.usage),
          "Span status":
            resource && [STATUSES[span.status?.code ?? 0], span.status?.message].filter(Boolean).join(": "),
          "Span id": step?.span_id !== null && <Id value={span.spanId} name="span id" />,
        }}
      />
      {resource && <Attributes name="Attributes" pairs={span.attributes} open={!step} />}
      {resource && <Attributes name="Resource" pairs={resource} />}
      {events?.length ? <Captured name="Events" value={events} /> : null}
    </Card>
  );
}
