// Makes spans of what is not stored as spans, by way of the recorders' own code.
import { hash } from "node:crypto";
import { type Attributes, SpanKind, SpanStatusCode } from "@opentelemetry/api";
import { ProtobufTraceSerializer } from "@opentelemetry/otlp-transformer";
import { SPANWHEEL } from "../../../model/attributes.ts";
import { describeSpan } from "../../../model/recording/describe.ts";
import { DEFAULT_MAX_CONTENT_CHARS } from "../../../model/recording/settings.ts";
import { type Batch, type SpanRecord, toReadableSpans } from "../../../model/recording/spans.ts";
import type { ModelFacts, ToolFacts, TurnFacts } from "../../../model/recording/steps.ts";
import { decodeProtobuf } from "../../../otlp/protobuf.ts";
import type { Span } from "../../../otlp/span.ts";
import type { Spans } from "./source.ts";

/** Milliseconds between calls that have no times of their own, which keeps them in order. */
export const TICK = 0.002;

export interface Timed<Facts> {
  facts: Facts;
  start: number;
  end: number;
}

export interface CallDraft extends Timed<ModelFacts | ToolFacts> {
  spanId: string;
}

export interface TurnDraft extends Timed<TurnFacts> {
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  calls: CallDraft[];
  /** Lines of the turn that could not be read. */
  lostLines: number;
  /** Set where the source does not say whether any tool was called. */
  lacksCalls?: boolean;
}

/** Ids follow from the source alone. A change here would import every turn a second time. */
export const traceIdFrom = (...parts: unknown[]): string => hash("sha256", JSON.stringify(parts)).slice(0, 32);
export const spanIdFrom = (...parts: unknown[]): string => traceIdFrom(...parts).slice(0, 16);
export const rootIdOf = (traceId: string): string => spanIdFrom(traceId, "turn");

export function spansOfBatch(batch: Batch): Span[] {
  const request = ProtobufTraceSerializer.serializeRequest(toReadableSpans(batch));
  const { spans, rejected } = decodeProtobuf(request ?? new Uint8Array());
  if (rejected.length > 0) throw new Error(rejected[0]);
  return spans;
}

export type SpanDraft = Omit<SpanRecord, "turnId" | "kind" | "status"> & Partial<Pick<SpanRecord, "kind" | "status">>;

export function spansItem(resource: Attributes, drafts: SpanDraft[]): Spans {
  const spans = drafts.map(({ kind = SpanKind.INTERNAL, status = { code: SpanStatusCode.UNSET }, ...draft }) => ({
    ...draft,
    kind,
    status,
    turnId: draft.spanId,
  }));
  return { type: "spans", spans: spansOfBatch({ resource: resource as Batch["resource"], spans }) };
}

/** The event, or span, by which a score reaches its turn's feedback. */
export const EVALUATION = "gen_ai.evaluation.result";

export function evaluationAttributes(said: {
  name?: string;
  value?: number;
  label?: string;
  explanation?: string;
}): Attributes {
  const { name, explanation, value, label } = said;
  const given = Object.entries({ name, explanation, "score.value": value, "score.label": label });
  return Object.fromEntries(
    given.flatMap(([key, one]) => (one === undefined ? [] : [[`gen_ai.evaluation.${key}`, one]])),
  );
}

export function spansOfTurn(turn: TurnDraft, resource: Batch["resource"], content: boolean): Span[] {
  const settings = { content, maxContentChars: DEFAULT_MAX_CONTENT_CHARS };
  const recordOf = ({ facts, spanId, start, end }: CallDraft | TurnDraft, parentSpanId?: string): SpanRecord => ({
    ...describeSpan(facts, settings),
    traceId: turn.traceId,
    turnId: turn.spanId,
    spanId,
    parentSpanId,
    start,
    end: Math.max(start, end),
  });
  const root = recordOf(turn, turn.parentSpanId);
  if (turn.lacksCalls) root.attributes[SPANWHEEL.truncated] = true;
  if (turn.lostLines > 0) root.attributes[SPANWHEEL.droppedSpans] = turn.lostLines;
  // The copy that ends later wins, so a mended file replaces what its damaged form gave.
  else root.end += TICK / 2;
  return spansOfBatch({ resource, spans: [root, ...turn.calls.map((call) => recordOf(call, turn.spanId))] });
}
