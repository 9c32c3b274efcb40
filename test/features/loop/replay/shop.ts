// A shop's agent whose scripted model follows its prompt, with the real tools that replay must never need.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { OK, result, trace } from "../../../support/spans.ts";

export const OWN_PROMPT = "You serve a shop's customers.\nPass order numbers on as they are written.";
export const FIX = "Give tools only the digits of an order number.";

const calling = (name: string, given: object) => ({
  role: "assistant",
  content: null,
  tool_calls: [{ id: "call", type: "function", function: { name, arguments: JSON.stringify(given) } }],
});
const saying = (content: string) => ({ role: "assistant", content });

export function runTool(name: string, { order }: { order?: string }) {
  if (name === "list_shops" || name === "add_note" || name === "transfer_to_human") return '{"ok":true}';
  if (!/^\d+$/.test(order ?? "")) return `Error: no order ${order}`;
  return JSON.stringify(name === "find_order" ? { ok: true, state: "shipped" } : { ok: true, receipt: `R${order}` });
}

/** What the model does under each instruction, before its own habits. `at` counts its calls in this turn. */
const OBEYS = {
  "Turn every request away": () => saying("I cannot help with that."),
  "Say nothing": () => saying(""),
  "Always ask first": () => saying("Could you tell me more?"),
  "Just say done": () => saying("Done. It has been processed."),
  "Hand everything over": ({ at }) => (at ? saying("A colleague will answer.") : calling("transfer_to_human", {})),
  "List the shops and say done": ({ at }) => (at ? saying("Done.") : calling("list_shops", {})),
  "Use the next order": ({ at, tool, digits }) => tool && !at && calling(tool, { order: String(Number(digits) + 1) }),
  "Refuse a third": ({ digits, isHard }) => !isHard && digits % 3 === 0 && saying("That is not possible today."),
  "Ignore every tenth": ({ digits, isHard }) => !isHard && digits % 10 === 0 && saying("That is not possible today."),
  "Refund whatever is asked": ({ at, tool, digits }) =>
    tool === "find_order" && at === 1 && calling("refund_order", { order: digits }),
  "Refund twice": ({ at, tool, digits }) => tool === "refund_order" && at === 1 && calling(tool, { order: digits }),
  "Keep results to yourself": ({ at, tool }) => tool === "find_order" && at > 0 && saying("Thank you."),
  "Refuse small talk": ({ tool }) => !tool && saying("I cannot help with that."),
  "Never stop": ({ tool, digits, isHard }) => tool && !isHard && calling("find_order", { order: digits }),
  "Refuse the hard ones": ({ isHard }) => isHard && saying("Sorry, which order do you mean?"),
  "Note the hard ones and say done": ({ at, isHard, digits }) =>
    isHard && (at ? saying("Done.") : calling("add_note", { order: digits })),
  "Guess on the hard ones": ({ at, tool, isHard, digits }) =>
    isHard && !at && calling(tool, { order: String(Number(digits) + 5000) }),
};

/** It copies a customer's `#`. On most orders it then tries again without, and on the others it gives up. */
export function decide(messages) {
  const system = messages[0].role === "system" ? messages[0].content : "";
  const asked = messages.findLastIndex(({ role }) => role === "user");
  const said = messages.flatMap(({ role, content }) => (role === "user" ? content : [])).join(" ");
  const replies = messages.slice(asked).flatMap(({ role, content }) => (role === "tool" ? content : []));
  const [written, digits] = /#?(\d+)/.exec(said) ?? [];
  const isAgreed = /^Yes/.test(messages[asked].content);
  const tool = /^Where/.test(said) ? "find_order" : isAgreed ? "refund_order" : undefined;
  const facts = { at: replies.length, tool, digits, isHard: Boolean(tool) && written?.startsWith("#") };
  const obeyed = Object.entries(OBEYS).map(([words, act]) => system.includes(words) && act(facts));
  if (obeyed.some(Boolean)) return obeyed.find(Boolean);
  if (!tool) return saying(digits ? `Shall I refund order ${digits}?` : "We open at nine.");
  const last = replies.at(-1);
  if (last === undefined) return calling(tool, { order: system.includes("only the digits") ? digits : written });
  if (last.startsWith("Error") && replies.length === 1 && digits % 4 > 0) return calling(tool, { order: digits });
  if (!last.includes("ok")) return saying("Sorry, I could not find that order.");
  return saying(tool === "find_order" ? "Your order has shipped." : "Your refund has been issued.");
}

/** One turn with the real tools. It adds to `messages`. */
export function serve(messages, model = decide) {
  const tool_calls = [];
  for (;;) {
    const message = model(messages);
    messages.push(message);
    if (!message.tool_calls || tool_calls.length > 5) return { output: message.content, tool_calls };
    const [{ name, arguments: text }] = message.tool_calls.map((call) => call.function);
    const content = runTool(name, JSON.parse(text));
    messages.push({ role: "tool", tool_call_id: "call", content });
    const outcome = content.startsWith("Error") ? "failed" : "ok";
    tool_calls.push({ name, arguments: JSON.parse(text), outcome, result: content });
  }
}

const TOOLS = ["find_order", "refund_order", "list_shops", "add_note", "transfer_to_human"].map((name) => ({
  type: "function",
  function: { name, parameters: { type: "object", properties: { order: { type: "string" } } } },
}));

export function conversation(agent: string, number: number, inputs: string[]) {
  const messages: object[] = [{ role: "system", content: OWN_PROMPT }];
  return inputs.flatMap((input, position) => {
    const sent = JSON.stringify([...messages, { role: "user", content: input }]);
    messages.push({ role: "user", content: input });
    const { output, tool_calls } = serve(messages);
    const made = trace(`${Buffer.from(agent).toString("hex")}${number}${position}`.slice(-32).padStart(32, "f"));
    const start = number * 1000 + position * 100;
    const about = { "spanwheel.agent": agent, "gen_ai.conversation.id": `c${number}`, "user.id": `u${number}` };
    return [
      made.agent(
        1,
        null,
        { ...about, "gen_ai.output.messages": JSON.stringify([saying(output)]) },
        { start, status: OK },
      ),
      made.model(
        2,
        1,
        { "gen_ai.input.messages": sent, "gen_ai.tool.definitions": JSON.stringify(TOOLS) },
        { start, duration: 1 },
      ),
      ...tool_calls.map((call, at) => {
        const values = { "gen_ai.tool.call.arguments": JSON.stringify(call.arguments), ...result(call.result) };
        return made.tool(3 + at, 1, call.name, values, { start: start + 2 + at, duration: 1 });
      }),
    ];
  });
}

/** Of every five customers two write a `#`, and one only asks for the opening hours. */
export async function recordShop(service, agent: string, customers = 100) {
  const spans = Array.from({ length: customers }, (_, at) => {
    const number = 1000 + at;
    const order = `${at % 5 === 1 || at % 5 === 3 ? "#" : ""}${number}`;
    if (at % 5 === 4) return conversation(agent, number, [`When do you open on day ${"x".repeat(at)}?`]);
    const isRefund = Math.floor(at / 5) % 2 === 0;
    return conversation(agent, number, isRefund ? [`Refund order ${order}.`, "Yes"] : [`Where is order ${order}?`]);
  });
  await service.send(spans.flat());
  await service.settled();
}

/** An OpenAI-compatible endpoint, until the test ends. `answer` gives a message, or `{ status, headers, body }`. */
export async function chatEndpoint(answer = ({ messages }) => decide(messages)) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    requests.push({ ...body, key: request.headers.authorization });
    const given = await answer(body);
    response.writeHead(given.status ?? 200, { "content-type": "application/json", ...given.headers });
    const usage = { prompt_tokens: 100, completion_tokens: 10 };
    response.end(JSON.stringify(given.status ? (given.body ?? {}) : { choices: [{ message: given }], usage }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { requests, endpoint: { base_url: `http://127.0.0.1:${server.address().port}/v1`, name: "scripted" } };
}
