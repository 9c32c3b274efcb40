// Walks the service's own list of routes, so that a new route is covered without being named here.
import { afterAll, beforeAll, expect, test } from "vitest";
import { SCOPES } from "../../src/model/caller.ts";
import { signedInOperator } from "../support/operator.ts";
import { clientOf, startTestService, type TestService } from "../support/service.ts";
import { messages, otlpJson, result, trace } from "../support/spans.ts";

/** Everything of the other agent's holds this word, which no request sends. */
const SECRET = "quokka";
const THEIRS = "theirs";

let service: TestService;
let op: Awaited<ReturnType<typeof signedInOperator>>;
let routes: { method: string; path: string; operation: Record<string, never> }[];
let values: Record<string, unknown[]>;
let bodies: object[];

beforeAll(async () => {
  service = await startTestService();
  op = await signedInOperator(service.url, service.store);
  const { agent, tool, traceId } = trace();
  const said = {
    "spanwheel.agent": THEIRS,
    "gen_ai.conversation.id": "talk",
    "gen_ai.input.messages": messages("user", SECRET),
  };
  await service.send([agent(1, null, said), tool(2, 1, SECRET, result({ error: SECRET }))], { "service.name": SECRET });
  const earlier = await op.approve(await op.propose(THEIRS, { prompt: { text: `${SECRET} 1` } }));
  await op.approve(await op.propose(THEIRS, { prompt: { text: `${SECRET} 2` } }));
  const waiting = await op.propose(THEIRS, { prompt: { text: `${SECRET} 3` } });
  const rule = await op.call("/v1/rules", { type: "returned", tool: SECRET, agent: THEIRS });
  const key = await op.call("/v1/keys", { scopes: ["read"], agent: THEIRS, name: SECRET });
  await service.settled();
  const [turn] = await op.trajectories();

  values = {
    agent: [THEIRS],
    trace_id: [traceId],
    name: [op.name],
    id: [turn.id, earlier.id, waiting.id, rule.id, key.id, traceId],
  };
  const approval = { digest: waiting.digest, acknowledge: ["unevaluated"], reason: "r", expected_generation: 2 };
  const forged = otlpJson([tool(3, 1, "forged")]);
  bodies = [
    {},
    approval,
    { to: earlier.id, expected_generation: 2 },
    { prompt: { text: "mine" } },
    { type: "returned", tool: "*" },
    { type: "returned", tool: "*", agent: THEIRS },
    { scopes: SCOPES },
    { name: "intruder", password: "a long enough password" },
    forged,
  ];
  const { paths } = await op.get("/openapi.json");
  routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ method: method.toUpperCase(), path, operation })),
  );
});
afterAll(() => service.close());

function urlsOf(path: string): string[] {
  const [placeholder, name] = /\{(\w+)\}/.exec(path) ?? [];
  if (!placeholder)
    return [path, `${path}?agent=${THEIRS}`, `${path}?conversation_id=talk`, `${path}?trace_id=${values.trace_id[0]}`];
  return (values[name] ?? [THEIRS]).flatMap((value) =>
    urlsOf(path.replace(placeholder, String(value))).slice(0, path.split("{").length > 2 ? undefined : 1),
  );
}

/** Tries every route with every id and every body that works on some route, and returns all that came back. */
async function walk(client: ReturnType<typeof clientOf>) {
  const answers = [];
  for (const { method, path } of routes) {
    for (const url of urlsOf(path).slice(0, method === "GET" || path.includes("{") ? undefined : 1)) {
      for (const body of method === "GET" || method === "DELETE" ? [undefined] : bodies) {
        const response = await client.request(url, {
          method,
          headers: body && { "content-type": "application/json" },
          body: JSON.stringify(body),
        });
        answers.push({ route: `${method} ${url}`, status: response.status, text: await response.text() });
      }
    }
  }
  await service.settled();
  return answers;
}

const keyed = async (scopes, agent?: string) =>
  clientOf(service.url, (await service.store.keys.create({ scopes, agent })).key);
const pointer = () =>
  service.store.releases.pointer(THEIRS).then(({ release_id, generation }) => ({ release_id, generation }));

test("a key bound to one agent reads and writes nothing of another", async () => {
  const snapshot = () =>
    Promise.all([
      op.trajectories(`agent=${THEIRS}`),
      op.get(`/v1/agents/${THEIRS}/releases`),
      op.get(`/v1/audit?agent=${THEIRS}`).then(({ items }) => items.filter(({ agent }) => agent !== null)),
    ]);
  const before = await snapshot();
  const answers = await walk(await keyed(SCOPES, "mine"));
  expect(answers.filter(({ text, status }) => text.includes(SECRET) || status >= 500)).toEqual([]);
  expect(await snapshot()).toEqual(before);
  expect((await op.get("/v1/rules")).items.map(({ agent }) => agent)).toEqual([THEIRS, "mine"]);
});

test("without credentials only the health checks and sign-in answer, and ingest on loopback", async () => {
  const answered = (await walk(service)).filter(({ status }) => status < 400).map(({ route }) => route.split("?")[0]);
  expect([...new Set(answered)].sort()).toEqual([
    "DELETE /v1/session",
    "GET /healthz",
    "GET /readyz",
    "GET /v1/session",
    "POST /v1/logs",
    "POST /v1/metrics",
    "POST /v1/traces",
  ]);
});

test("no key of any scope moves a pointer or makes a credential, though the same walk by an operator does", async () => {
  const before = await pointer();
  const [unbound, bound] = [await keyed(SCOPES), await keyed(SCOPES, THEIRS)];
  const keys = await service.store.keys.list();
  const answers = [...(await walk(unbound)), ...(await walk(bound))];
  expect(answers.some(({ text }) => text.includes(SECRET))).toBe(true);
  expect(answers.filter(({ status }) => status >= 500)).toEqual([]);
  expect([await pointer(), await service.store.keys.list(), (await service.store.operators.list()).length]).toEqual([
    before,
    keys,
    1,
  ]);

  routes = routes.filter(({ path }) => /approve|rollback/.test(path));
  await walk(op);
  expect(await pointer()).not.toEqual(before);
});
