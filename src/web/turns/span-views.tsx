import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useMemo } from "react";
import type { OtlpTrace } from "../../api/otlp-json.ts";
import { allItems } from "../../api/pages.ts";
import { stepCountOf } from "../../api/turn-steps.ts";
import type { Step, Totals, TurnOutline } from "../../api/turns.ts";
import { hasWords } from "../../lib/text.ts";
import { api } from "../api/client.ts";
import { Card } from "../components/layout.tsx";
import { Empty, Loaded } from "../components/states.tsx";
import { plural } from "../lib/format.ts";
import { attributesOf, matching, rowsOfSteps, rowsOfTurn, type SpanRow, treeOrder } from "../lib/span-rows.ts";
import { useUrlState } from "../lib/url.ts";
import { MoreSteps } from "./more-steps.tsx";
import { DownloadTrace, RawSpans } from "./raw-spans.tsx";
import { pollWhileIncomplete, STEPS, useSteps } from "./steps.ts";
import { Waterfall } from "./waterfall.tsx";

/** The trace of a longer turn is not fetched. */
const MAX_STEPS_WITH_SPANS = 2000;
const WATERFALL_PAGE = 1000;

interface Props {
  turn: TurnOutline;
  totals: Totals;
  raw: boolean;
}

const topSpanOf = ({ id, trace_id }: TurnOutline): string => id.slice(trace_id.length + 1);

function turnAsStep(turn: TurnOutline, totals: Totals): Step {
  const key = topSpanOf(turn);
  const placed = { key, span_id: key, sub_agent: null, sub_agent_name: null, cut: false };
  return { ...turn, ...placed, role: "agent", name: turn.agent, totals };
}

const byKey = (steps: Step[]): Map<string, Step> => new Map(steps.map((step) => [step.key, step]));

const NoMatch = (): ReactNode => (
  <Card flush>
    <Empty title="No span matches" />
  </Card>
);

const textOf = ({ span }: SpanRow): string =>
  [span.spanId, span.name, span.status?.message, ...Object.entries(attributesOf(span.attributes)).flat()].join("\n");

function Spans({ turn, totals, steps, raw, trace }: Props & { trace: OtlpTrace; steps: Step[] }): ReactNode {
  const { q, only } = useUrlState().params;
  const bySpan = useMemo(() => byKey([turnAsStep(turn, totals), ...steps]), [turn, totals, steps]);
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
  if (rows.length === 0) return <NoMatch />;
  return raw ? (
    <RawSpans traceId={turn.trace_id} rows={rows} />
  ) : (
    <Waterfall turnId={turn.id} rows={rows} steps={bySpan} />
  );
}

function StoredSpans(props: Props): ReactNode {
  const { id, trace_id, complete } = props.turn;
  const stored = useQuery({
    // Polling ends with the turn, whose last spans must still be fetched.
    queryKey: ["spans", id, complete],
    queryFn: () =>
      Promise.all([
        api.call("GET /v1/traces/:trace_id", { params: { trace_id } }),
        allItems((query) => api.call(STEPS, { params: { id }, query }), MAX_STEPS_WITH_SPANS),
      ]),
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
    refetchInterval: pollWhileIncomplete({ complete, totals: props.totals }),
  });
  return <Loaded query={stored}>{([trace, { items }]) => <Spans {...props} trace={trace} steps={items} />}</Loaded>;
}

function StepWaterfall({ turn, totals }: Props): ReactNode {
  const { q, only } = useUrlState().params;
  const pages = useSteps(turn.id, { q, outcome: only, limit: WATERFALL_PAGE }, { keepsLast: true });
  const items = pages.data?.items;
  const [rows, steps] = useMemo(() => {
    const [top, read] = [turnAsStep(turn, totals), items ?? []];
    return [rowsOfSteps(turn.trace_id, top, read), byKey([top, ...read])];
  }, [turn, totals, items]);
  return (
    <Loaded query={pages}>
      {({ total }) =>
        total === 0 ? (
          <NoMatch />
        ) : (
          <Waterfall turnId={turn.id} rows={rows} steps={steps}>
            <MoreSteps pages={pages} />
          </Waterfall>
        )
      }
    </Loaded>
  );
}

/** The waterfall and the raw spans. */
export function SpanViews(props: Props): ReactNode {
  const count = stepCountOf(props.totals);
  if (count <= MAX_STEPS_WITH_SPANS) return <StoredSpans {...props} />;
  if (!props.raw) return <StepWaterfall {...props} />;
  return (
    <Card flush>
      <Empty title={`The spans of ${plural(count, "step")} are too many to show`}>
        <DownloadTrace traceId={props.turn.trace_id} />
      </Empty>
    </Card>
  );
}
