// Logfire's instrumentation of model clients and of the OpenAI Agents SDK.
import { asArray, asObject, asText, isObject, type JsonObject, parseEmbedded } from "../../domain/json.ts";
import type { Span } from "../../otlp/span.ts";
import { finishReasonIn } from "../content/finish.ts";
import { readMessages } from "../content/messages.ts";
import { readValue } from "../content/values.ts";
import type { Aside, Dialect, ModelStep, Step } from "../step.ts";
import { tokensInUsage, tokensOf } from "../tokens.ts";
import { readAgent, readModel, readStep, readTool } from "./genai.ts";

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
  return {
    ...step,
    ...(response?.usage ? tokensInUsage(response.usage) : tokensOf(step)),
    model: step.model ?? asText(data("request")?.model),
    finishReason: step.finishReason ?? finishReasonIn(response),
    inputMessages: () => step.inputMessages() ?? readMessages(data("request")),
    outputMessages: () => step.outputMessages() ?? readMessages(response),
  };
}

/** A span is named after its message's template, such as `Function: {name}`. */
function read(span: Span): Step | Aside | undefined {
  if (!span.scope.name.startsWith("logfire.")) return undefined;
  const { attributes } = span;
  const name = asText(attributes.get("name"));
  if (/^(Chat completion|Completion|Responses API|Message) with /i.test(span.name)) return modelOf(span);
  if (span.name.startsWith("Guardrail ")) return { role: "aside", holds: "judge" };
  if (/^(OpenAI Agents trace|Agent run): /.test(span.name)) return { ...readAgent(span), name, frame: "run" };
  if (!span.name.startsWith("Function: ")) {
    const step = readStep(span);
    return step?.role === "model" ? modelOf(span) : step;
  }
  const [given, result] = [attributes.get("input"), attributes.get("output")].map(readValue);
  return { ...readTool(span), name: name ?? "function", arguments: given, result };
}

export const logfire: Dialect = { name: "logfire", read };
