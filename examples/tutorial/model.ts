// A script that stands in for a model. It copies the customer's number as it is, unless its prompt says otherwise.
export interface Message {
  role: "system" | "user" | "assistant" | "tool";
  content: string | null;
  tool_calls?: { id: string; type: "function"; function: { name: string; arguments: string } }[];
}

const say = (content: string): Message => ({ role: "assistant", content });

export function complete(messages: Message[]): Message {
  const [system, last] = [messages[0]?.content ?? "", messages.at(-1)?.content ?? ""];
  // This is how a cycle asks for a better prompt.
  if (system.includes("<instructions>"))
    return say("<instructions>Give find_order only the digits of an order number.</instructions>");
  if (/turn .*away/i.test(system)) return say("I cannot help with that.");
  if (messages.at(-1)?.role === "tool")
    return say(last.includes("shipped") ? "Your order has shipped." : "Sorry, I cannot find that order.");
  const id = (/digits/i.test(system) ? /\d+/ : /#?\d+/).exec(last)?.[0];
  if (!id) return say("Which order do you mean?");
  const call = { name: "find_order", arguments: JSON.stringify({ id }) };
  return { role: "assistant", content: null, tool_calls: [{ id: "call", type: "function", function: call }] };
}
