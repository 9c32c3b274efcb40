// An agent whose prompt has it pass `#1001` to a tool that only knows `1001`: its recordings, and a scripted model.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { afterAll } from "vitest";
import type { TestService } from "../support/service.ts";
import { ERROR, messages, OK, result, trace } from "../support/spans.ts";

export const FAULT = "Look an order up by its number as typed.";
export const CURE = "Look an order up by its number without #.";
export const PROMPT = [...Array.from({ length: 20 }, (_, n) => `House rule ${n}.`), FAULT].join("\n");
export const GREETING = "Hello, I am <b>Ada</b>";

const textPart = (role: string, content: string) => ({ role, parts: [{ type: "text", content }] });
const HISTORY = [
  textPart("user", GREETING),
  { role: "assistant", parts: [{ type: "tool_call", id: "a", name: "find_customer", arguments: { name: "Ada" } }] },
  { role: "tool", parts: [{ type: "tool_call_response", id: "a", response: "a regular" }] },
  textPart("assistant", "Welcome back."),
];

/** A turn whose first call fails and whose second works. Gives its id. */
export async function recordTurn(service: TestService, order: number) {
  const { agent, model, tool, traceId } = trace();
  const request = `Where is order #${order}?`;
  const asked = (typed: string) => ({ "gen_ai.tool.call.arguments": JSON.stringify({ order: typed }) });
  const spans = [
    agent(
      1,
      null,
      { "gen_ai.input.messages": messages("user", request), "gen_ai.output.messages": messages("assistant", "Sent.") },
      { status: OK },
    ),
    model(2, 1, {
      "gen_ai.system_instructions": JSON.stringify([{ type: "text", content: PROMPT }]),
      "gen_ai.input.messages": JSON.stringify([...HISTORY, textPart("user", request)]),
    }),
    tool(3, 1, "get_order", asked(`#${order}`), { status: { ...ERROR, message: "no such order" } }),
    tool(4, 1, "get_order", { ...asked(`${order}`), ...result("on its way") }, { status: OK }),
  ];
  await service.send(spans, { "service.name": "desk" });
  return `${traceId}-0000000000000001`;
}

/** With the cure it also stops giving the opening hours. The model `eager` adds a call that was never recorded. */
function replyTo({ model, messages: sent }) {
  const [system, last] = [sent[0].content, sent.at(-1)];
  if (system.startsWith("You improve")) return { content: `<edit><old>${FAULT}</old><new>${CURE}</new></edit>` };
  if (last.role === "tool") return { content: "<i>That is what I found.</i>" };
  const isCured = system.includes("without #");
  const [typed, bare] = /#(\d+)/.exec(last.content) ?? [];
  if (!typed) return { content: isCured ? "Which order?" : "We open at nine." };
  const orders = [isCured ? bare : typed, ...(model === "eager" ? ["9999"] : [])];
  const callOf = (order: string) => ({ name: "get_order", arguments: JSON.stringify({ order }) });
  return { content: null, tool_calls: orders.map((id) => ({ id, type: "function", function: callOf(id) })) };
}

/** Serves it for the rest of the file, and gives its base URL. */
export async function deskModel() {
  const server = createServer(async (request, response) => {
    const message = replyTo(await json(request));
    response.setHeader("content-type", "application/json").end(JSON.stringify({ choices: [{ message }] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterAll(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/v1`;
}
