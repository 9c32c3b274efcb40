// Records a shop's support agent. The model decides every call and writes every answer.
import { parseArgs } from "node:util";
import { trace } from "@opentelemetry/api";
import OpenAI from "openai";
import type { ChatCompletionMessageParam as Message } from "openai/resources/chat/completions";
import { startSpanwheel } from "spanwheel/sdk";
import { conversations } from "./customers.ts";
import { DEFINITIONS, openShop, type Tools } from "./shop.ts";

const { url, model, count, seed } = parseArgs({
  options: {
    url: { type: "string", default: "http://127.0.0.1:8080/v1" },
    model: { type: "string", default: "granite-4.0-350m" },
    count: { type: "string", default: "80" },
    seed: { type: "string", default: "1" },
  },
}).values;

const MAX_STEPS = 4;
const SYSTEM_PROMPT = "You are the support agent of a small shop. Use the tools, and answer in one short sentence.";

const spanwheel = startSpanwheel({ agent: "shop", content: true });
const client = new OpenAI({ baseURL: url, apiKey: "none" });
const tools = DEFINITIONS.map((definition) => ({ type: "function", function: definition }) as const);

function runTool(shop: Tools, callId: string, name: string, given: string): string {
  try {
    const result = spanwheel.tool({ name, callId, arguments: given }, (call) => {
      const found = shop.get(name)?.(JSON.parse(given)) ?? { error: `no tool ${name}` };
      // An error speaks for itself. Any other result would stay unknown.
      if (!found.error) call.outcome("ok");
      return found;
    });
    return JSON.stringify(result);
  } catch {
    return JSON.stringify({ error: "the arguments are not a JSON object" });
  }
}

async function answer(shop: Tools, messages: Message[]): Promise<string | Error> {
  // The SDK takes only the tools' names, and replay should offer the model the same definitions.
  trace.getActiveSpan()?.setAttribute("gen_ai.tool.definitions", JSON.stringify(tools));
  for (let step = 0; step < MAX_STEPS; step++) {
    const { choices } = await spanwheel.model({ model }, () =>
      client.chat.completions.create({ model, messages, tools, temperature: 0, max_tokens: 80 }),
    );
    const { content, tool_calls } = choices[0]?.message ?? {};
    messages.push({ role: "assistant", content, tool_calls });
    if (!tool_calls?.length) return content ?? "";
    for (const call of tool_calls.filter((one) => one.type === "function")) {
      const result = runTool(shop, call.id, call.function.name, call.function.arguments);
      console.log(`  ${call.function.name}(${call.function.arguments}) ${result}`);
      messages.push({ role: "tool", tool_call_id: call.id, content: result });
    }
  }
  // Returned, so that the turn fails and the next customer is still served.
  return new Error(`no answer after ${MAX_STEPS} steps`);
}

try {
  for (const [at, inputs] of conversations(Number(count), Number(seed)).entries()) {
    const [shop, conversationId] = [openShop(), `shop-${seed}-${at}`];
    const messages: Message[] = [{ role: "system", content: SYSTEM_PROMPT }];
    for (const input of inputs) {
      console.log(`${conversationId}: ${input}`);
      messages.push({ role: "user", content: input });
      const details = { input, conversationId, systemPrompt: SYSTEM_PROMPT, tools: [...shop.keys()] };
      console.log(`  ${await spanwheel.turn(details, () => answer(shop, messages))}`);
    }
  }
} finally {
  if (!(await spanwheel.shutdown())) process.exitCode = 1;
}
