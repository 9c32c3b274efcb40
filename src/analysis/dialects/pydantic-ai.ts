import { asText } from "../../lib/json.ts";
import { GEN_AI } from "../../model/attributes.ts";
import { unknown } from "../../model/outcome.ts";
import type { Span } from "../../otlp/span.ts";
import { answerFrom, type Message, readMessages } from "../content/messages.ts";
import { readValue } from "../content/values.ts";
import type { Dialect, Step } from "../steps.ts";
import { readAgent, readStep, readTool } from "./genai.ts";
import { withEventList } from "./logfire.ts";

const THREAD = "pydantic_ai.all_messages";
/** A structured answer comes as a call to a tool of this name, which is never run. */
const OUTPUT_TOOL = /^final_result(_|$)/;

const withoutOutputTool = (messages: Message[] | undefined): Message[] | undefined =>
  messages?.map(({ role, parts }) => ({
    role,
    parts: parts.filter((part) => part.type !== "request" || !OUTPUT_TOOL.test(part.name)),
  }));

/** Older releases name no operation on agent and tool spans. */
function readUnnamed(span: Span): Step | undefined {
  if (span.attributes.has(GEN_AI.toolName)) return readTool(span);
  return span.attributes.has("agent_name") ? readAgent(span) : undefined;
}

function read(span: Span): Step | undefined {
  if (span.scope.name !== "pydantic-ai") return undefined;
  const { attributes } = span;
  const step = readStep(span) ?? readUnnamed(span);
  switch (step?.role) {
    case "agent":
      return {
        ...step,
        name: step.name ?? asText(attributes.get("agent_name")),
        // A model call that fails records no messages.
        inputMessages: () => (span.status === "error" ? readMessages(attributes.get(THREAD)) : undefined),
        outputMessages: () => answerFrom(asText(attributes.get("final_result"))),
      };
    case "model": {
      const model = withEventList(span, step);
      return { ...model, outputMessages: () => withoutOutputTool(model.outputMessages()) };
    }
    case "tool":
      return {
        ...step,
        flagged: attributes.has("pydantic_ai.tool.deferral.name") ? unknown("paused") : undefined,
        arguments: step.arguments ?? readValue(attributes.get("tool_arguments")),
        result: step.result ?? readValue(attributes.get("tool_response")),
      };
    default:
      return undefined;
  }
}

export const pydanticAi: Dialect = { name: "pydantic-ai", read };
