// Spans of SDKs that wrap any function and record its type, inputs and outputs, as MLflow's and Langfuse's do.
import { asObject, asText } from "../../lib/json.ts";
import type { Span } from "../../otlp/span.ts";
import { finishReasonIn } from "../content/finish.ts";
import { instructionsIn, type Message, readMessages } from "../content/messages.ts";
import { readArguments, readValue } from "../content/values.ts";
import type { AgentStep, Aside, ModelStep, Step } from "../step.ts";
import type { Tokens } from "../tokens.ts";
import { asideFor } from "./asides.ts";
import { readAgent, readDefinitions, readModel, readStep, readTool } from "./genai.ts";
import { withToolMessage } from "./tool-message.ts";

export interface Observation {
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

function agentOf(span: Span, { type, input, output, isGraphNode }: Observation): AgentStep {
  const frame = type === "agent" ? "run" : input === undefined ? "node" : "chain";
  return {
    ...readAgent(span),
    name: span.name,
    frame: isGraphNode ? "node" : frame,
    inputMessages: () => spoken(readArguments(input), "user", ASKED),
    outputMessages: () => spoken(output, "assistant", ANSWERED),
  };
}

function modelOf(span: Span, { input, output, tokens, model, provider }: Observation): ModelStep {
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

export function readObservation(span: Span, observation: Observation): Step | Aside {
  const { type, input, output } = observation;
  if (type === "model") return modelOf(span, observation);
  if (type === "agent") return agentOf(span, observation);
  if (type === "chain") return readStep(span) ?? agentOf(span, observation);
  if (type !== "tool") return asideFor(type);
  const step = readTool(span);
  return withToolMessage(span, {
    ...step,
    arguments: readArguments(input) ?? step.arguments,
    result: readValue(output) ?? step.result,
  });
}
