// A shop's support agent with one tool and one flaw. Its model is a script, so it needs no key.
import { startSpanwheel } from "spanwheel/sdk";

export const spanwheel = startSpanwheel({ agent: "shop", content: true });
export const OWN_PROMPT = "You answer questions about orders. Look them up with find_order.";

/** Like many tools, it refuses by returning a sentence and throws nothing. */
function findOrder(id: string): string | { ok: true; state: string } {
  return /^\d+$/.test(id) ? { ok: true, state: "shipped" } : `Error: no order ${id}`;
}

/** Stands in for a model that copies the customer's number as it is, unless its prompt says otherwise. */
function orderIdIn(question: string, systemPrompt: string): string | undefined {
  return (/digits/i.test(systemPrompt) ? /\d+/ : /#?\d+/).exec(question)?.[0];
}

export interface Reply {
  output: string;
  tool_calls: { name: string; outcome: "ok" | "failed" }[];
}

export function answer(question: string, systemPrompt: string): Reply {
  const id = orderIdIn(question, systemPrompt);
  if (!id) return { output: "Which order do you mean?", tool_calls: [] };
  const order = spanwheel.tool({ name: "find_order", arguments: { id } }, () => findOrder(id));
  const isFound = typeof order !== "string";
  const output = spanwheel.model({ model: "scripted" }, () =>
    isFound ? `Your order has ${order.state}.` : "Sorry, I cannot find that order.",
  );
  return { output, tool_calls: [{ name: "find_order", outcome: isFound ? "ok" : "failed" }] };
}
