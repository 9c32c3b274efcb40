import { asArray, asObject, asText, parseEmbedded } from "../../lib/json.ts";
import { GEN_AI } from "../../model/attributes.ts";
import type { Span } from "../../otlp/span.ts";
import { flattenedList } from "../content/flattened.ts";
import { type Message, readMessages } from "../content/messages.ts";
import { type Part, readPart } from "../content/parts.ts";
import { readArguments, readValue } from "../content/values.ts";
import type { AgentStep, Dialect, ModelStep, OtherSpan, Step, ToolStep } from "../steps.ts";
import { readModel, readStep, readTool } from "./genai.ts";
import { arrangeLangChain, isUnlinked } from "./openllmetry-langchain.ts";
import { otherSpanOf } from "./other-spans.ts";
import { withToolMessage } from "./tool-message.ts";

const KIND = "traceloop.span.kind";
const NAME = "traceloop.entity.name";
const OUTPUT = "traceloop.entity.output";
/** LangChain's classes, which the JavaScript instrumentation reports in place of a tool's name. */
const TOOL_CLASS = /^Dynamic(Structured)?Tool$/;

function inputOf({ attributes }: Span): unknown {
  const input = parseEmbedded(attributes.get("traceloop.entity.input"));
  const { args, inputs, input_str } = asObject(input) ?? {};
  return Array.isArray(args) ? readArguments(input) : (inputs ?? readValue(input_str) ?? input);
}

/** The older form: `gen_ai.prompt.N.*` and `gen_ai.completion.N.*`. */
const numberedMessages = ({ attributes }: Span, prefix: string, role: string): Message[] | undefined =>
  readMessages(
    flattenedList(attributes, prefix).map((fields) => ({
      role,
      ...fields,
      tool_calls: flattenedList(fields, "tool_calls"),
    })),
  );

/** Content that was a list of blocks is sent as one text holding their JSON. */
function unpackBlocks(part: Part): Part[] {
  const blocks = part.type === "text" && /^\[\{"type": ?"/.test(part.text) ? asArray(parseEmbedded(part.text)) : [];
  const parts = blocks.flatMap((block) => readPart(block) ?? []);
  return parts.length > 0 ? parts : [part];
}

const unpacked = (messages: Message[] | undefined): Message[] | undefined =>
  messages?.map(({ role, parts }) => ({ role, parts: parts.flatMap(unpackBlocks) }));

export function readOpenLlmetryModel(span: Span): ModelStep {
  const step = readModel(span);
  return {
    ...step,
    finishReason:
      step.finishReason ??
      asText(
        span.attributes.get("gen_ai.completion.0.finish_reason") ?? span.attributes.get("llm.response.finish_reason"),
      ),
    inputMessages: () => unpacked(step.inputMessages() ?? numberedMessages(span, "gen_ai.prompt", "user")),
    outputMessages: () => unpacked(step.outputMessages() ?? numberedMessages(span, "gen_ai.completion", "assistant")),
    toolDefinitions() {
      const functions = flattenedList(span.attributes, "llm.request.functions");
      if (functions.length === 0) return step.toolDefinitions?.();
      return functions.map((fields) => ({ type: "function", ...fields, parameters: parseEmbedded(fields.parameters) }));
    },
  };
}

function toolOf(span: Span): ToolStep {
  const { attributes } = span;
  const step = readTool(span);
  const name = asText(attributes.get(GEN_AI.toolName) ?? attributes.get(NAME)) ?? step.name;
  const output = readValue(attributes.get(OUTPUT)) ?? step.result;
  const { output: returned, kwargs } = asObject(output) ?? {};
  return withToolMessage(span, {
    ...step,
    name,
    isUnnamed: TOOL_CLASS.test(name),
    arguments: inputOf(span) ?? step.arguments,
    result: kwargs && returned !== undefined ? readValue(returned) : output,
  });
}

const agentOf = (span: Span, markedAs?: "run"): AgentStep => ({
  role: "agent",
  markedAs,
  name: asText(span.attributes.get(NAME) ?? span.attributes.get(GEN_AI.agentName)),
  inputMessages: () => readMessages(inputOf(span), "user"),
  outputMessages: () => readMessages(span.attributes.get(OUTPUT), "assistant"),
});

function stepOf(span: Span): Step | undefined {
  const { attributes } = span;
  const kind = attributes.get(KIND);
  if (kind === "tool" || attributes.get(GEN_AI.operation) === "execute_tool") return toolOf(span);
  if (kind === "agent") return agentOf(span);
  if (kind === "workflow") return isUnlinked(span) ? undefined : agentOf(span, "run");
  const step = readStep(span);
  // Python's LangGraph span names the framework as its provider.
  if (step?.role === "agent") return { ...step, provider: undefined };
  const requestType = attributes.get("llm.request.type");
  return step?.role === "model" || requestType === "chat" || requestType === "completion"
    ? readOpenLlmetryModel(span)
    : step;
}

const isOpenLlmetry = ({ attributes, scope }: Span): boolean =>
  scope.name.startsWith("@traceloop/") ||
  attributes.has(KIND) ||
  attributes.has("llm.request.type") ||
  attributes.has("gen_ai.prompt.0.content") ||
  attributes.has("gen_ai.workflow.nodes");

function read(span: Span): Step | OtherSpan | undefined {
  if (!isOpenLlmetry(span)) return undefined;
  const step = stepOf(span);
  if (step) return Object.assign(step, { okMeansReturned: true });
  return {
    ...otherSpanOf(String(span.attributes.get(KIND))),
    messages: () => readMessages(span.attributes.get(OUTPUT)),
  };
}

export const openLlmetry: Dialect = { name: "openllmetry", read, arrange: arrangeLangChain };
