// A shop's agent. Its model chooses every call and writes every answer.
import { randomUUID } from "node:crypto";
import { trace } from "@opentelemetry/api";
import OpenAI from "openai";
import type { ChatCompletionMessageParam as Message } from "openai/resources/chat/completions";
import { currentRelease, startSpanwheel } from "spanwheel/sdk";
import { DEFINITIONS, lookUp } from "./shop.ts";

export const SAMPLING = { temperature: 0, max_tokens: 48 };
const SYSTEM_PROMPT = "Call a tool.";
const MAX_STEPS = 3;

const exchange = (request: string, name: string, given: object, result: string, answer: string): Message[] => [
  { role: "user", content: request },
  {
    role: "assistant",
    content: null,
    tool_calls: [{ id: name, type: "function", function: { name, arguments: JSON.stringify(given) } }],
  },
  { role: "tool", tool_call_id: name, content: result },
  { role: "assistant", content: answer },
];

/** Without these before each request, so small a model calls no tool at all. The shop has neither record. */
export const EXAMPLES: Message[] = [
  ...exchange("Points of al@x.test?", "points", { email: "al@x.test" }, "no points", "No points."),
  ...exchange("Is there a sofa?", "stock", { product: "sofa" }, "sold out", "Sold out."),
];

export interface Served {
  /** An error if the turn failed. */
  answer: string | Error;
  calls: { name: string; arguments: string; outcome: "ok" | "failed" }[];
}

export interface Model {
  name: string;
  base_url: string;
  provider?: string;
}

export function startAgent(service: { endpoint: string; key: string; spoolDir: string }, own: Model) {
  const spanwheel = startSpanwheel({ ...service, agent: "shop", content: true });

  function runTool(callId: string, { name, arguments: json }: { name: string; arguments: string }): string | Error {
    try {
      return spanwheel.tool({ name, callId, arguments: json }, (call) => {
        const result = lookUp(name, json);
        call.outcome("ok");
        return result;
      });
    } catch (error) {
      return error as Error;
    }
  }

  function ask({ name: model, base_url, provider }: Model, messages: Message[]): Promise<OpenAI.ChatCompletion> {
    return spanwheel.model({ model, provider }, () => {
      // With these, training and replay give the model all that the agent gave it.
      const sent = { "gen_ai.input.messages": messages, "gen_ai.tool.definitions": DEFINITIONS };
      for (const [name, value] of Object.entries(sent))
        trace.getActiveSpan()?.setAttribute(name, JSON.stringify(value));
      const client = new OpenAI({ baseURL: base_url, apiKey: "none" });
      return client.chat.completions.create({ model, messages, tools: DEFINITIONS, ...SAMPLING });
    });
  }

  async function converse(model: Model, messages: Message[], calls: Served["calls"]): Promise<string | Error> {
    let found: string | undefined;
    for (let step = 0; step < MAX_STEPS; step++) {
      const { content, tool_calls = [] } = (await ask(model, messages)).choices[0]?.message ?? {};
      // The shop sends no answer that its records do not bear out.
      if (tool_calls.length === 0)
        return found && content?.toLowerCase().includes(found) ? content : new Error("the answer has no tool's result");
      messages.push({ role: "assistant", content, tool_calls });
      for (const { id, function: call } of tool_calls.filter((one) => one.type === "function")) {
        const result = runTool(id, call);
        calls.push({ ...call, outcome: result instanceof Error ? "failed" : "ok" });
        if (result instanceof Error) return result;
        messages.push({ role: "tool", tool_call_id: id, content: result });
        found = result;
      }
    }
    return new Error(`no answer after ${MAX_STEPS} steps`);
  }

  async function run(input: string, model: Model, systemPrompt: string, kind: "user" | "rollout"): Promise<Served> {
    const messages: Message[] = [
      { role: "system", content: systemPrompt },
      ...EXAMPLES,
      { role: "user", content: input },
    ];
    const [details, calls] = [{ input, systemPrompt, kind, conversationId: randomUUID() }, [] as Served["calls"]];
    const answer = await spanwheel.turn(details, () => converse(model, messages, calls)).catch((error: Error) => error);
    return { answer, calls };
  }

  return {
    /** For a customer, on the model of the approved release. */
    async serve(input: string): Promise<Served> {
      const release = await currentRelease({ ...service, agent: "shop", maxAgeMs: 1000 });
      const model = release?.model && "base_url" in release.model ? release.model : own;
      return run(input, model, release?.systemPrompt(SYSTEM_PROMPT) ?? SYSTEM_PROMPT, "user");
    },
    /** For a cycle, on its candidate's model or else the agent's own. */
    rehearse: (input: string, model: Model | null) => run(input, model ?? own, SYSTEM_PROMPT, "rollout"),
    flush: spanwheel.flush,
    shutdown: spanwheel.shutdown,
  };
}

export type Agent = ReturnType<typeof startAgent>;
