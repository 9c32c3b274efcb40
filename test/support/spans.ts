// Builds OTLP/JSON spans for tests.
import { randomBytes } from "node:crypto";
import { deriveTurns } from "../../src/analysis/index.ts";
import { decodeJson, jsonParts } from "../../src/otlp/index.ts";

export const START_MS = Date.UTC(2026, 0, 15, 12);
export const [OK, ERROR] = [{ code: 1 }, { code: 2 }];

export const newTraceId = () => randomBytes(16).toString("hex");
export const spanId = (number: number) => number.toString(16).padStart(16, "0");
const nanoseconds = (milliseconds: number) => String(BigInt(START_MS + milliseconds) * 1_000_000n);

function anyValue(value: unknown) {
  if (typeof value === "string") return { stringValue: value };
  if (typeof value === "boolean") return { boolValue: value };
  if (typeof value === "number") return Number.isInteger(value) ? { intValue: String(value) } : { doubleValue: value };
  if (Array.isArray(value)) return { arrayValue: { values: value.map(anyValue) } };
  return { kvlistValue: { values: attributes(value as object) } };
}

export const attributes = (values: object) =>
  Object.entries(values).flatMap(([key, value]) => (value === undefined ? [] : [{ key, value: anyValue(value) }]));

export const messages = (role: string, text: string) =>
  JSON.stringify([{ role, parts: [{ type: "text", content: text }] }]);

/**
 * Span makers for one trace. Ids are small numbers, and a span starts `id` ms after START_MS unless `start` says
 * otherwise. `fields` are further OTLP/JSON fields, such as `status`.
 */
export function trace(traceId = newTraceId()) {
  const span = (
    id: number,
    parent: number | null,
    name: string,
    values = {},
    { start = id, duration = 10, ...fields }: Record<string, unknown> = {},
  ) => ({
    traceId,
    spanId: spanId(id),
    parentSpanId: parent === null ? undefined : spanId(parent),
    name,
    startTimeUnixNano: nanoseconds(start as number),
    endTimeUnixNano: nanoseconds((start as number) + (duration as number)),
    attributes: attributes(values),
    ...fields,
  });
  const operation = "gen_ai.operation.name";
  return {
    traceId,
    span,
    agent: (id: number, parent: number | null, values = {}, fields = {}) =>
      span(id, parent, "invoke_agent", { [operation]: "invoke_agent", ...values }, fields),
    model: (id: number, parent: number | null, values = {}, fields = {}) =>
      span(id, parent, "chat m", { [operation]: "chat", "gen_ai.request.model": "m", ...values }, fields),
    tool: (id: number, parent: number | null, name: string, values = {}, fields = {}) =>
      span(
        id,
        parent,
        `execute_tool ${name}`,
        { [operation]: "execute_tool", "gen_ai.tool.name": name, ...values },
        fields,
      ),
  };
}

export const result = (value: unknown) => ({
  "gen_ai.tool.call.result": typeof value === "string" ? value : JSON.stringify(value),
});
export const usage = (input: number, output: number) => ({
  "gen_ai.usage.input_tokens": input,
  "gen_ai.usage.output_tokens": output,
});

export const otlpJson = (spans: object[], resource: object = { "service.name": "test" }, scope = "test") => ({
  resourceSpans: [{ resource: { attributes: attributes(resource) }, scopeSpans: [{ scope: { name: scope }, spans }] }],
});

export const decoded = (spans: object[], resource?: object, scope?: string) =>
  decodeJson(Buffer.from(JSON.stringify(otlpJson(spans, resource, scope)))).spans;

/** The trajectories of one trace's spans, without a service. */
export const derive = (
  spans: object[],
  { resource, rules = [], scope }: { resource?: object; rules?: never[] | object[]; scope?: string } = {},
) =>
  deriveTurns([{ owner: null, spans: decoded(spans, resource, scope) }], rules as never[]).map(
    ({ trajectory }) => trajectory,
  );

export const encodeJson = (spans) => JSON.parse([...jsonParts(spans)].join(""));

export const spansIn = (json) => json.resourceSpans.flatMap((group) => group.scopeSpans.flatMap(({ spans }) => spans));
