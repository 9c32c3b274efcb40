// The stored spans of a trace, as the API's OTLP/JSON gives them, arranged for a waterfall.
import type { AnyValue, KeyValue, OtlpSpan, OtlpTrace } from "../../api/otlp-json.ts";
import { titleOf } from "../../api/turn-steps.ts";
import type { Step } from "../../api/turns.ts";

export interface SpanRow {
  span: OtlpSpan;
  /** Left out where the row was made from a step, and so has only its span's id and name. */
  resource?: KeyValue[];
  /** In milliseconds since 1970. */
  start: number;
  duration: number;
  depth: number;
  parent?: SpanRow;
  hasChildren: boolean;
}

function plain(value: AnyValue = {}): unknown {
  if (value.arrayValue) return (value.arrayValue.values ?? []).map(plain);
  return value.kvlistValue ? attributesOf(value.kvlistValue.values) : (Object.values(value)[0] ?? null);
}

export const attributesOf = (pairs: KeyValue[] = []): Record<string, unknown> =>
  Object.fromEntries(pairs.map(({ key = "", value }) => [key, plain(value)]));

function rowOf(span: OtlpSpan, resource: KeyValue[]): SpanRow {
  const [start, end] = [BigInt(span.startTimeUnixNano ?? 0), BigInt(span.endTimeUnixNano ?? 0)];
  return {
    span,
    resource,
    start: Number(start) / 1e6,
    duration: Math.max(0, Number(end - start) / 1e6),
    depth: 0,
    hasChildren: false,
  };
}

/** Every span once, each parent before its children. No recursion: a chain of spans can be deeper than the stack. */
function arranged(rows: SpanRow[]): SpanRow[] {
  rows.sort((a, b) => a.start - b.start);
  const ids = new Set<string | undefined>(rows.map(({ span }) => span.spanId));
  const childrenOf = Map.groupBy(rows, ({ span }) => span.parentSpanId);
  const roots = rows.filter(({ span }) => !ids.has(span.parentSpanId));
  const ordered = new Set<SpanRow>();
  // Spans whose parents form a cycle are below no root, so what the roots leave over is walked as well.
  for (const top of [...roots, ...rows]) {
    const stack = ordered.has(top) ? [] : [top];
    for (let row = stack.pop(); row; row = stack.pop()) {
      ordered.add(row);
      for (const child of (childrenOf.get(row.span.spanId) ?? []).toReversed()) {
        if (ordered.has(child)) continue;
        stack.push(Object.assign(child, { parent: row, depth: row.depth + 1 }));
        row.hasChildren = true;
      }
    }
  }
  return [...ordered];
}

export const treeOrder = ({ resourceSpans }: OtlpTrace): SpanRow[] =>
  arranged(
    resourceSpans.flatMap(({ resource, scopeSpans }) =>
      scopeSpans.flatMap(({ spans }) => spans.map((span) => rowOf(span, resource.attributes ?? []))),
    ),
  );

/** Steps in place of spans. One whose sub-agent is not among them stands below `top`. */
export function rowsOfSteps(traceId: string, top: Step, steps: Step[]): SpanRow[] {
  const keys = new Set<string | null>(steps.map(({ key }) => key));
  const parentOf = ({ sub_agent }: Step): string => (sub_agent && keys.has(sub_agent) ? sub_agent : top.key);
  return arranged(
    [top, ...steps].map((step) => ({
      span: { traceId, spanId: step.key, parentSpanId: step === top ? undefined : parentOf(step), name: titleOf(step) },
      start: Date.parse(step.started_at),
      duration: step.duration_ms ?? 0,
      depth: 0,
      hasChildren: false,
    })),
  );
}

/** The rows of one turn, out of a trace that may hold several: those below its top span, if all its calls are. */
export function rowsOfTurn(rows: SpanRow[], topId: string, callIds: string[]): SpanRow[] {
  const first = rows.findIndex(({ span }) => span.spanId === topId);
  const top = rows[first];
  if (!top) return rows;
  const end = rows.findIndex(({ depth }, index) => index > first && depth <= top.depth);
  const below = rows.slice(first, end < 0 ? undefined : end);
  const ids = new Set(below.map(({ span }) => span.spanId));
  return callIds.every((id) => ids.has(id)) ? below : rows;
}

export function unfolded(rows: SpanRow[], folded: ReadonlySet<string>): SpanRow[] {
  let hiddenBelow = Number.POSITIVE_INFINITY;
  return rows.filter(({ depth, span }) => {
    if (depth > hiddenBelow) return false;
    hiddenBelow = folded.has(span.spanId) ? depth : Number.POSITIVE_INFINITY;
    return true;
  });
}

/** The rows that match, with those above them. */
export function matching(rows: SpanRow[], matches: (row: SpanRow) => boolean): SpanRow[] {
  const kept = new Set<SpanRow>();
  for (const match of rows.filter(matches)) {
    for (let row: SpanRow | undefined = match; row && !kept.has(row); row = row.parent) kept.add(row);
  }
  return rows.filter((row) => kept.has(row));
}
