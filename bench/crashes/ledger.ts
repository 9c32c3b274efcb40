import { GEN_AI } from "../../src/model/attributes.ts";
import { SpanType, type WireSpan } from "../../src/otlp/schema.ts";
import { MARKER } from "./streams.ts";

export interface SentTurn {
  spanIds: string[];
  /** The name of each tool call. */
  tools: string[];
  markers: string[];
  complete: boolean;
}

/** What the service has acknowledged, by trace. It is read from the bytes that were sent. */
export type Ledger = Map<string, SentTurn>;

export function record(ledger: Ledger, spans: Buffer[]): void {
  for (const bytes of spans) {
    const span = SpanType.decode(bytes) as unknown as WireSpan;
    const textOf = (name: string): string => span.attributes.find(({ key }) => key === name)?.value?.stringValue ?? "";
    const traceId = span.traceId.toString("hex");
    const turn = ledger.get(traceId) ?? { spanIds: [], tools: [], markers: [], complete: false };
    ledger.set(traceId, turn);
    turn.spanIds.push(span.spanId.toString("hex"));
    if (textOf(GEN_AI.toolName)) turn.tools.push(textOf(GEN_AI.toolName));
    turn.markers.push(...(textOf(GEN_AI.toolArguments).match(MARKER) ?? []));
    turn.complete ||= span.parentSpanId.length === 0;
  }
}
