// The one screen, through the routes and commands of a running service.
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { spanwheel, spanwheelJson } from "../../support/cli.ts";
import { locationOf } from "../../support/location.ts";
import { freePort } from "../../support/ports.ts";
import { startTestService, type TestService } from "../../support/service.ts";
import { attributes, messages, result, trace } from "../../support/spans.ts";
import { putJson, sendEveryWay } from "./every-way-in.ts";
import { textOfFolder } from "./folder.ts";

let service: TestService;
beforeEach(async () => {
  service = await startTestService({ grpcPort: await freePort(), background: false });
});
afterEach(() => {
  vi.useRealTimers();
  return service.close();
});

const setPolicy = async (agent: string, settings: object) =>
  expect((await putJson(service, `/v1/content-policies/${agent}`, settings)).status).toBe(200);
const content = (...words: string[]) => ["content", ...words, "--data", service.data];
/** PostgreSQL's files are the server's. */
const onDisk = () => (locationOf(service.data).databaseUrl ? "" : textOfFolder(service.data));
const markedIn = (text: string) => [...new Set(text.match(/[a-z]+(?=7q7zq)/g))].sort();
const asked = (text: string, values = {}) => ({ "gen_ai.input.messages": messages("user", text), ...values });
const named = (agent: string, text = "hello") => asked(text, { "gen_ai.agent.name": agent });
const spansOf = async (traceId: string) => JSON.stringify(await service.get(`/v1/traces/${traceId}`));

test("with no setting changed, no secret reaches the API or the data folder by any way in", async () => {
  const forms = ["API key: #", "my password is #", "DB_PASSWORD=#", "sk-#abcdefghijklmnop", "redis://app:#@cache"];
  let count = 0;
  const sent = new Map<string, string>();
  const text = (place: string) => {
    if (!sent.has(place)) sent.set(place, forms[count++ % forms.length].replace("#", `${place}7q7zq`));
    return sent.get(place) as string;
  };
  const { op, releaseId, readBack } = await sendEveryWay(service, text);
  await op.call(`/v1/releases/${releaseId}/reject`, { reason: text("reason") });
  const refused = await op.post("/v1/agents/a/releases", { prompt: { text: `Be brief.\n${text("prompt")}` } });
  expect([refused.status, await refused.text()]).toEqual([400, expect.stringContaining("ine 2 of the prompt")]);
  expect(markedIn((await readBack()) + onDisk())).toEqual([]);
});

test("a later policy is applied to all that is stored, and leaves no old copy", async () => {
  const places = new Set<string>();
  const { op, readBack } = await sendEveryWay(service, (place) => {
    places.add(place);
    return `Write to ${place}7q7zq@example.org`;
  });
  // A recall's query is never stored.
  places.delete("query");
  const all = [...places].sort();
  expect(markedIn(await readBack())).toEqual(all);
  const outcomes = async () => (await op.trajectories()).map(({ id, outcome }) => [id, outcome]);
  const before = await outcomes();

  await spanwheelJson(content("set", "*", "--mask", "email"));
  const preview = await op.call("/v1/screenings", { dry_run: true });
  expect(preview).toMatchObject({ feedback: 2, memories: 1, lessons: 2, tasks: 2, files_rewritten: false });
  expect(await op.call("/v1/screenings", { agent: "nobody" })).toMatchObject({ traces: 0, feedback: 0, tasks: 0 });
  expect((await spanwheel(content("apply"))).code).toBe(1);
  expect(markedIn(await readBack())).toEqual(all);

  expect(await spanwheelJson(content("apply", "--yes"))).toMatchObject({
    ...preview,
    files_rewritten: onDisk() !== "",
  });
  expect(markedIn((await readBack()) + onDisk())).toEqual([]);
  expect(await outcomes()).toEqual(before);
  expect(await op.trajectories("q=input7q7zq")).toEqual([]);
  expect(await op.trajectories("q=write")).not.toEqual([]);
  expect(await op.call("/v1/screenings", { dry_run: true })).toMatchObject({ traces: 0, tasks: 0, other_records: 0 });
});

test("an optional mask holds for every way in", async () => {
  await setPolicy("*", { mask_patterns: ["[a-z]+7q7zq"] });
  const { readBack } = await sendEveryWay(service, (place) => `Ask ${place}7q7zq about ${place}`);
  expect(markedIn((await readBack()) + onDisk())).toEqual([]);
});

test("secrets stay only for an agent whose masking is turned off", async () => {
  await spanwheelJson(content("set", "a", "--no-mask-secrets"));
  for (const agent of ["a", "b"]) await service.send([trace().agent(1, null, named(agent, "password=hunter2"))]);
  const inputs = Object.fromEntries((await service.trajectories()).map(({ agent, input }) => [agent, input]));
  expect(inputs).toEqual({ a: "password=hunter2", b: "password=[masked]" });
});

test("users whose ids are e-mail addresses stay apart under the mask, and can be erased", async () => {
  await setPolicy("*", { mask_personal: ["email"] });
  for (const [key, user] of Object.entries({ "user.id": "ann@example.org", "enduser.id": "bob@example.org" })) {
    await service.send([trace().agent(1, null, asked(`I am ${user}`, { [key]: user }))]);
  }
  await service.call("/v1/erasures", { type: "user", id: "ann@example.org" });
  expect(await service.trajectories()).toMatchObject([{ user_id: "bob@example.org", input: "I am [email]" }]);
});

test.each(["(", "a*", "(a)\\1", "(?:a{100}){9}"])("the pattern %s is refused", async (pattern) => {
  expect((await putJson(service, "/v1/content-policies/a", { mask_patterns: [pattern] })).status).toBe(400);
});

test("dropping holds from an agent's first span, and for that agent only", async () => {
  await spanwheelJson(content("set", "a", "--drop"));
  const resource = { "service.name": "shop", "service.token": "first7q7zq", "host.note": "password=second7q7zq" };
  for (const round of ["never seen", "seen in the service"]) {
    const [a, b] = [trace(), trace()];
    await service.send([a.tool(3, 2, "find", result("plum7q7zq")), b.tool(2, 1, "find", result(round))], resource);
    await service.send([a.agent(2, 1, named("helper", "helper7q7zq"))], resource);
    expect(markedIn((await spansOf(a.traceId)) + onDisk())).toEqual([]);
    await service.send([a.agent(1, 9, named("a", "root7q7zq")), b.agent(1, null, named("b"))], resource);
    await service.send([a.span(9, null, "POST /chat", { body: "body7q7zq" })], resource);
    await service.send([a.tool(4, 1, "late", result("late7q7zq")), b.tool(3, 1, "late", result("late"))], resource);

    await service.settled();
    await expect
      .poll(async () => (await service.trajectories(`trace_id=${b.traceId}`))[0], { timeout: 10_000 })
      .toMatchObject({ input: "hello", tool_calls: [{ result: round }, { result: "late" }] });
    await service.call("/v1/feedback", { trace_id: a.traceId, score: 0, comment: "comment7q7zq" });
    const [turn] = await service.trajectories(`trace_id=${a.traceId}`);
    expect(turn).toMatchObject({ agent: "a", reward: 0, tool_calls: { length: 2 } });
    expect(markedIn(JSON.stringify(turn) + (await spansOf(a.traceId)) + onDisk())).toEqual([]);
  }
  expect((await service.store.policies.list())[0].services).toEqual(["shop"]);
});

test("an agent keeps its early spans under a common policy that drops, and a sub-agent that drops loses its own", async () => {
  await setPolicy("*", { content: "drop" });
  await setPolicy("b", {});
  await setPolicy("inner", { content: "drop" });
  const { agent, tool, traceId } = trace();
  await service.send([tool(2, 1, "find", result("kept7q7zq")), tool(4, 3, "find", result("inner7q7zq"))]);
  await service.send([agent(3, 1, named("inner")), agent(1, null, named("b"))]);
  expect(markedIn(await spansOf(traceId))).toEqual(["kept"]);
});

test("an evaluation gets back the explanation that was withheld with its span", async () => {
  await setPolicy("a", { content: "drop" });
  const { agent, model } = trace();
  const said = { "gen_ai.evaluation.score.value": 1, "gen_ai.evaluation.explanation": "Polite" };
  await service.send([
    model(2, 1, {}, { events: [{ name: "gen_ai.evaluation.result", attributes: attributes(said) }] }),
  ]);
  await service.send([agent(1, null, named("b"))]);
  await service.settled();
  expect((await service.get("/v1/feedback")).items).toMatchObject([{ agent: "b", comment: "Polite" }]);
});

test("a root that reaches another process releases what this one withheld", async () => {
  await setPolicy("a", { content: "drop" });
  const other = await startTestService({ data: service.data, background: false });
  const { agent, tool, traceId } = trace();
  await service.send([tool(2, 1, "find", result("kept7q7zq"))]);
  await other.send([agent(1, null, named("b"))]).finally(other.close);
  await expect.poll(async () => markedIn(await spansOf(traceId)), { timeout: 10_000 }).toEqual(["kept"]);
});

test.each(["a long silence", "a stop"])("after %s, spans without a root go by their service", async (end) => {
  await setPolicy("a", { content: "drop", services: ["shop"] });
  const other = await startTestService({ data: service.data, background: false });
  const traces = { shop: trace(), bank: trace() };
  for (const [name, { tool }] of Object.entries(traces)) {
    await other.send([tool(2, 1, "find", result(`${name}7q7zq`))], { "service.name": name });
  }
  const stored = async () => markedIn((await spansOf(traces.shop.traceId)) + (await spansOf(traces.bank.traceId)));
  expect(await stored()).toEqual([]);
  if (end === "a stop") await other.close();
  else vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 11 * 60_000, shouldAdvanceTime: true });
  await expect.poll(stored, { timeout: 10_000 }).toEqual(["bank"]);
  if (end !== "a stop") await other.close();
});

test("dropping is applied to one agent's stored turns and comments", async () => {
  const turns = { a: trace(), b: trace() };
  for (const [name, { agent, tool, traceId }] of Object.entries(turns)) {
    await service.send([tool(2, 1, "sh", result({ exit_code: 3, out: `${name}7q7zq` }))]);
    await service.send([agent(1, null, named(name, `${name}7q7zq`))]);
    await service.call("/v1/feedback", { trace_id: traceId, score: 1, comment: `${name}7q7zq` });
  }
  await setPolicy("*", { content: "drop" });
  expect(await service.call("/v1/screenings", { agent: "a" })).toMatchObject({ traces: 1, feedback: 1 });
  const stored = await service.trajectories();
  expect(markedIn(JSON.stringify([stored, await service.get("/v1/feedback")]) + onDisk())).toEqual(["b"]);
  expect(stored).toMatchObject(Array(2).fill({ reward: 1, tool_calls: [{ outcome: "failed", exit_code: 3 }] }));
  expect(await service.call("/v1/screenings", { agent: "a", dry_run: true })).toMatchObject({ traces: 0 });
});
