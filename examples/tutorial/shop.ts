// A shop's support agent with one tool and one flaw. Its model is a script, so it needs no key.
import { startSpanwheel } from "spanwheel/sdk";
import { complete, type Message } from "./model.ts";

export const spanwheel = startSpanwheel({ agent: "shop", content: true });
export const OWN_PROMPT = "You answer questions about orders. Look them up with find_order.";

/** Like many tools, it refuses by returning a sentence and throws nothing. */
function findOrder(id: string): string | { ok: true; state: string } {
  return /^\d+$/.test(id) ? { ok: true, state: "shipped" } : `Error: no order ${id}`;
}

export interface Reply {
  output: string;
  tool_calls: { name: string; arguments: object; outcome: "ok" | "failed" }[];
}

export function answer(question: string, systemPrompt: string, history: Message[] = []): Reply {
  const messages: Message[] = [
    { role: "system", content: systemPrompt },
    ...history,
    { role: "user", content: question },
  ];
  const tool_calls: Reply["tool_calls"] = [];
  for (const call of complete(messages).tool_calls ?? []) {
    const [name, given] = [call.function.name, JSON.parse(call.function.arguments) as { id: string }];
    const order = spanwheel.tool({ name, arguments: given }, () => findOrder(given.id));
    tool_calls.push({ name, arguments: given, outcome: typeof order === "string" ? "failed" : "ok" });
    messages.push({ role: "tool", content: JSON.stringify(order) });
  }
  return { output: spanwheel.model({ model: "scripted" }, () => complete(messages).content ?? ""), tool_calls };
}
