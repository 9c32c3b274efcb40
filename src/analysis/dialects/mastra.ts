import { asObject, parseEmbedded } from "../../lib/json.ts";
import type { Span } from "../../otlp/span.ts";
import { answerFrom, type Message, readMessages } from "../content/messages.ts";
import { type Dialect, hasRole, type Node, type OtherSpan, type Step } from "../steps.ts";
import { readStep } from "./genai.ts";
import { otherSpanOf } from "./other-spans.ts";

function outputOf({ attributes }: Span, spanType: string): Message[] | undefined {
  const output = asObject(parseEmbedded(attributes.get(`mastra.${spanType}.output`)));
  return answerFrom(output?.text, output?.toolCalls);
}

/** A model span shows placeholders for tool results. The processors that run before it see the real prompt. */
const promptOf = ({ attributes }: Span): Message[] | undefined =>
  readMessages(asObject(parseEmbedded(attributes.get("mastra.processor_run.input")))?.prompt);

const isModelStep = ({ attributes }: Span): boolean => attributes.get("mastra.span.type") === "model_step";

function read(span: Span): Step | OtherSpan | undefined {
  if (!span.attributes.has("mastra.span.type")) return undefined;
  const step = readStep(span);
  if (!step)
    return {
      ...otherSpanOf(String(span.attributes.get("mastra.span.type"))),
      messages: () => (isModelStep(span) ? outputOf(span, "model_step") : promptOf(span)),
    };
  step.okMeansReturned = true;
  if (step.role !== "agent") return step;
  return {
    ...step,
    inputMessages: () => readMessages(span.attributes.get("mastra.agent_run.input"), "user") ?? step.inputMessages(),
    outputMessages: () => outputOf(span, "agent_run") ?? step.outputMessages(),
  };
}

/** What a model call answered is on the step around it, and after a retry belongs to the call that worked. */
function arrange(nodes: Node[]): void {
  for (const { span, step, parent } of nodes.filter(hasRole("model"))) {
    if (!parent || !isModelStep(parent.span) || span.status === "error") continue;
    const own = step.outputMessages;
    step.outputMessages = () => parent.other?.messages?.() ?? own();
  }
}

export const mastra: Dialect = { name: "mastra", read, arrange };
