// Logfire's instrumentation of model clients and of the OpenAI Agents SDK.
import { asArray, asObject, asText, isObject, type JsonObject, parseEmbedded } from "../../lib/json.ts";
import type { Span } from "../../otlp/span.ts";
import { finishReasonIn } from "../content/finish-reason.ts";
import { type Message, readMessages } from "../content/messages.ts";
import { readValue } from "../content/values.ts";
import { hasFailed } from "../span-outcome.ts";
import type { AgentStep, Dialect, ModelStep, OtherSpan, Step } from "../steps.ts";
import { dropStep, hasRole, type Node } from "../steps.ts";
import { tokensInUsage, tokensOf } from "../tokens.ts";
import { readAgent, readDefinitions, readModel, readStep, readTool } from "./genai.ts";

const UNNAMED_RUN = "Agent workflow";
const STREAM_LOG = "streaming response from ";

const isChoice = (event: JsonObject): boolean => event["event.name"] === "gen_ai.choice";

/** Logfire, and Pydantic AI in its first format, keep a call's messages as a list of events in one attribute. */
export function withEventList({ attributes }: Span, step: ModelStep): ModelStep {
  if (!attributes.has("events")) return step;
  const events = (): JsonObject[] => asArray(parseEmbedded(attributes.get("events"))).filter(isObject);
  // The Responses API's events have no choice: the answer is the assistant's messages at the end.
  const answerAt = (all: JsonObject[]): number =>
    all.some(isChoice) ? all.findIndex(isChoice) : all.findLastIndex(({ role }) => role !== "assistant") + 1;
  const part = (cut: (all: JsonObject[], at: number) => JsonObject[]) => {
    const all = events();
    return readMessages(cut(all, answerAt(all)));
  };
  return {
    ...step,
    finishReason: step.finishReason ?? finishReasonIn(events().findLast(isChoice)),
    inputMessages: () => step.inputMessages() ?? part((all, at) => all.slice(0, at)),
    outputMessages: () => step.outputMessages() ?? part((all, at) => all.slice(at)),
  };
}

function modelOf(span: Span): ModelStep {
  const { attributes } = span;
  const step = withEventList(span, readModel(span));
  const data = (name: string): JsonObject | undefined => asObject(parseEmbedded(attributes.get(`${name}_data`)));
  const response = data("response");
  // The Agents SDK's spans keep input and output apart, and both together as the request.
  const own = (name: string): Message[] | undefined => readMessages(attributes.get(name));
  return {
    ...step,
    ...(response?.usage ? tokensInUsage(response.usage) : tokensOf(step)),
    model: step.model ?? asText(data("request")?.model),
    finishReason: step.finishReason ?? finishReasonIn(response),
    inputMessages: () => step.inputMessages() ?? own("input") ?? readMessages(data("request")),
    outputMessages: () => step.outputMessages() ?? own("output") ?? readMessages(response),
    toolDefinitions: () =>
      step.toolDefinitions?.() ?? readDefinitions(attributes.get("tools") ?? data("request")?.tools),
  };
}

/** The Agents SDK states an error as `{message, data}`, and leaves the span's status without a message. */
function agentOf(span: Span, markedAs: AgentStep["markedAs"], name?: string): AgentStep {
  const { message, data } = asObject(parseEmbedded(span.attributes.get("error"))) ?? {};
  const error = asText(asObject(data)?.error) ?? asText(message);
  return { ...readAgent(span), markedAs, name: name === UNNAMED_RUN ? undefined : name, error };
}

/** A span is named after its message's template, such as `Function: {name}`. */
function read(span: Span): Step | OtherSpan | undefined {
  if (!span.scope.name.startsWith("logfire.")) return undefined;
  const { attributes } = span;
  const name = asText(attributes.get("name"));
  if (/^(Chat completion|Completion|Responses API|Message) with /i.test(span.name) || span.name.startsWith(STREAM_LOG))
    return modelOf(span);
  if (span.name.startsWith("Guardrail ")) return { role: "other", holds: "judge" };
  if (/^(OpenAI Agents trace|Agent run): /.test(span.name)) return agentOf(span, "run", name);
  if (span.name.startsWith("Turn {turn} ")) return agentOf(span, "node");
  if (!span.name.startsWith("Function: ")) {
    const step = readStep(span);
    return step?.role === "model" ? modelOf(span) : step;
  }
  const [given, result] = [attributes.get("input"), attributes.get("output")].map(readValue);
  return { ...readTool(span), name: name ?? "function", arguments: given, result };
}

/** A streamed call is a span that ends when the stream opens, and then a log that holds the request and the answer. */
function arrange(nodes: Node[]): void {
  const opened = new Map<Node | undefined, Node[]>();
  for (const node of nodes.filter(hasRole("model"))) {
    const { span, step, parent } = node;
    const waiting = opened.get(parent) ?? [];
    opened.set(parent, waiting);
    if (span.name.startsWith(STREAM_LOG)) {
      const opening = waiting.pop();
      if (!opening) continue;
      Object.assign(opening, { step, span: { ...opening.span, endNs: span.endNs } });
      dropStep(node);
    } else if (!step.outputTokens && !step.finishReason && !step.outputMessages() && !hasFailed(node)) {
      waiting.push(node);
      // With no span around them, the two are in different traces.
      if (span.parentSpanId === null) dropStep(node);
    }
  }
}

export const logfire: Dialect = { name: "logfire", read, arrange };
