import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useMemo } from "react";
import type { OtlpTrace } from "../../api/otlp-json.ts";
import type { Step } from "../../api/turn-steps.ts";
import type { Trajectory } from "../../api/turns.ts";
import { routeQuery } from "../api/queries.ts";
import { Card } from "../components/layout.tsx";
import { Empty, Loaded } from "../components/states.tsx";
import { attributesOf, matching, rowsOfTurn, type SpanRow, treeOrder } from "../lib/span-rows.ts";
import { useUrlState } from "../lib/url.ts";
import { RawSpans } from "./raw-spans.tsx";
import { hasWords, pollWhileIncomplete } from "./steps.ts";
import { Waterfall } from "./waterfall.tsx";

interface Props {
  turn: Trajectory;
  steps: Step[];
  raw: boolean;
}

const topSpanOf = ({ id, trace_id }: Trajectory): string => id.slice(trace_id.length + 1);

function turnAsStep(turn: Trajectory): Step {
  const key = topSpanOf(turn);
  return { ...turn, role: "agent", key, span_id: key, sub_agent: null, name: turn.agent, title: turn.agent };
}

const textOf = ({ span }: SpanRow): string =>
  [span.spanId, span.name, span.status?.message, ...Object.entries(attributesOf(span.attributes)).flat()].join("\n");

function Spans({ turn, steps, raw, trace }: Props & { trace: OtlpTrace }): ReactNode {
  const { q, only } = useUrlState().params;
  const bySpan = useMemo(() => new Map([turnAsStep(turn), ...steps].map((step) => [step.key, step])), [turn, steps]);
  const all = useMemo(
    () =>
      rowsOfTurn(
        treeOrder(trace),
        topSpanOf(turn),
        steps.flatMap(({ span_id }) => span_id ?? []),
      ),
    [trace, turn, steps],
  );
  const rows = useMemo(() => {
    const matches = (row: SpanRow): boolean =>
      (!only || bySpan.get(row.span.spanId)?.outcome === only) && (!q || hasWords(textOf(row), q));
    return raw ? all.filter(matches) : matching(all, matches);
  }, [all, bySpan, q, only, raw]);
  if (rows.length === 0)
    return (
      <Card flush>
        <Empty title="No span matches" />
      </Card>
    );
  return raw ? <RawSpans traceId={turn.trace_id} rows={rows} /> : <Waterfall rows={rows} steps={bySpan} />;
}

/** The waterfall and the raw spans, which both need the stored trace. */
export function SpanViews(props: Props): ReactNode {
  const { trace_id, complete } = props.turn;
  const trace = useQuery({
    ...routeQuery("GET /v1/traces/:trace_id", { params: { trace_id } }),
    // Polling ends with the turn, whose last spans must still be fetched.
    queryKey: ["spans", trace_id, complete],
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
    refetchInterval: pollWhileIncomplete(props.turn),
  });
  return <Loaded query={trace}>{(data) => <Spans {...props} trace={data} />}</Loaded>;
}
