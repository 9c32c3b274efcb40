// Turns and a scripted model for the feedback and task tests.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { LoopSettings } from "../../../src/api/loop-settings.ts";
import { saveLoopSettings } from "../../../src/features/loop/index.ts";
import { ERROR, messages, OK, result, START_MS, spanId, trace } from "../../support/spans.ts";

export const at = (milliseconds: number) => new Date(START_MS + milliseconds).toISOString();

/** One turn that starts `start` ms after START_MS. `tool` is a result of `lookup`, and `calls` are `[name, arguments, result]`. */
export function turn(agent: string, facts: Record<string, never> | object = {}) {
  const {
    input = "hello",
    output = "done",
    start = 0,
    span = 1,
    traceId,
    failed,
    tool,
    calls = [],
    values,
    ...ids
  } = facts;
  const made = trace(traceId);
  const attributes = {
    "spanwheel.agent": agent,
    "spanwheel.kind": ids.kind,
    "spanwheel.run.id": ids.run,
    "gen_ai.conversation.id": ids.conversation,
    "user.id": ids.user,
    "gen_ai.input.messages": input === null ? undefined : messages("user", input),
    "gen_ai.output.messages": output === null || failed ? undefined : messages("assistant", output),
    ...values,
  };
  const spans = [
    made.agent(span, null, attributes, { start, status: failed ? ERROR : OK }),
    ...(tool ? [made.tool(span + 1, span, "lookup", result(tool), { start: start + 1, duration: 1 })] : []),
    ...calls.map(([name, given, reply], at) => {
      const content = { "gen_ai.tool.call.arguments": JSON.stringify(given), ...result(reply) };
      return made.tool(span + 2 + at, span, name, content, { start: start + 2 + at, duration: 1 });
    }),
  ];
  return { id: `${made.traceId}-${spanId(span)}`, traceId: made.traceId, spans };
}

export async function record(service, ...turns) {
  await service.send(turns.flatMap(({ spans }) => spans));
  await service.settled();
  return turns;
}

/** An OpenAI-compatible endpoint. `answer` gets the last message as JSON, and returns text or an HTTP status. */
export async function scriptedEndpoint(answer: (asked) => string | number) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    requests.push(body);
    const content = answer(JSON.parse(body.messages.at(-1).content));
    response.writeHead(typeof content === "number" ? content : 200, { "content-type": "application/json" });
    response.end(JSON.stringify({ choices: [{ message: { content } }] }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    requests,
    endpoint: { base_url: `http://127.0.0.1:${server.address().port}/v1`, name: "scripted" },
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}

export const configure = (service, agent: string, settings: object) =>
  saveLoopSettings(service.store.settings, agent, LoopSettings.parse(settings), "test");
