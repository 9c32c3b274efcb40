// Spans of SDKs that wrap any function and record its type, inputs and outputs, as MLflow's and Langfuse's do.
import { asObject, asText } from "../../lib/json.ts";
import type { Span } from "../../otlp/span.ts";
import { finishReasonIn } from "../content/finish-reason.ts";
import { instructionsIn, type Message, readMessages } from "../content/messages.ts";
import { readArguments, readValue } from "../content/values.ts";
import type { AgentStep, ModelStep, OtherSpan, Step } from "../steps.ts";
import type { Tokens } from "../tokens.ts";
import { readAgent, readDefinitions, readModel, readStep, readTool } from "./genai.ts";
import { otherSpanOf } from "./other-spans.ts";
import { withToolMessage } from "./tool-message.ts";

export interface FunctionSpan {
  /** In lower case: `agent`, `model`, `tool`, `chain`, or what else the SDK calls it. */
  type: string;
  input: unknown;
  output: unknown;
  /** A node of a graph, which an SDK may call an agent after its name. */
  isGraphNode: boolean;
  tokens?: Tokens;
  model?: string;
  provider?: string;
}

const ASKED = ["question", "query", "input", "prompt", "message", "user_input", "user_message", "text"];
const ANSWERED = ["answer", "output", "response", "result", "final_output", "content", "text"];

/** A function takes and returns messages, bare text, or text under a name such as `question`. */
function spoken(value: unknown, role: string, names: string[]): Message[] | undefined {
  const fields = asObject(readValue(value)) ?? {};
  return readMessages(value, role) ?? readMessages(names.map((name) => asText(fields[name])).find(Boolean), role);
}

function agentOf(span: Span, { type, input, output, isGraphNode }: FunctionSpan): AgentStep {
  const markedAs = type === "agent" ? "run" : input === undefined ? "node" : "chain";
  return {
    ...readAgent(span),
    name: span.name,
    markedAs: isGraphNode ? "node" : markedAs,
    inputMessages: () => spoken(readArguments(input), "user", ASKED),
    outputMessages: () => spoken(output, "assistant", ANSWERED),
  };
}

function modelOf(span: Span, { input, output, tokens, model, provider }: FunctionSpan): ModelStep {
  const step = readModel(span);
  const request = () => asObject(readValue(input));
  return {
    ...step,
    ...tokens,
    model: model ?? step.model ?? asText(request()?.model),
    provider: provider ?? step.provider,
    finishReason: step.finishReason ?? finishReasonIn(output),
    inputMessages: () => spoken(readArguments(input), "user", ASKED) ?? step.inputMessages(),
    outputMessages: () => readMessages(output, "assistant") ?? step.outputMessages(),
    systemPrompt: () => instructionsIn(request()) ?? step.systemPrompt?.(),
    toolDefinitions: () => readDefinitions(request()?.tools) ?? step.toolDefinitions?.(),
  };
}

export function readFunctionSpan(span: Span, called: FunctionSpan): Step | OtherSpan {
  const { type, input, output } = called;
  if (type === "model") return modelOf(span, called);
  if (type === "agent") return agentOf(span, called);
  if (type === "chain") return readStep(span) ?? agentOf(span, called);
  if (type !== "tool") return otherSpanOf(type);
  const step = readTool(span);
  return withToolMessage(span, {
    ...step,
    arguments: readArguments(input) ?? step.arguments,
    result: readValue(output) ?? step.result,
  });
}
