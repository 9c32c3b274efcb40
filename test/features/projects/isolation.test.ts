import { Metadata } from "@grpc/grpc-js";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-grpc";
import { afterAll, beforeAll, expect, test } from "vitest";
import { exportOnce, finishedTurn } from "../../support/exporters.ts";
import { PASSWORD, signedInOperator, signIn } from "../../support/operator.ts";
import { freePort } from "../../support/ports.ts";
import { inProject, makeProject } from "../../support/projects.ts";
import { clientOf, startTestService, type TestService } from "../../support/service.ts";
import { messages, otlpJson, trace } from "../../support/spans.ts";

let service: TestService;
let owner: Awaited<ReturnType<typeof signedInOperator>>;
let shop: Awaited<ReturnType<typeof makeProject>>;
let bank: typeof shop;
beforeAll(async () => {
  service = await startTestService({ grpcPort: await freePort() });
  owner = await signedInOperator(service.url, service.store);
  [shop, bank] = await Promise.all([makeProject(owner, "shop"), makeProject(owner, "bank-eu")]);
});
afterAll(() => service.close());

const asking = (text: string, traceId?: string) => [
  trace(traceId).agent(1, null, { "spanwheel.agent": "support", "gen_ai.input.messages": messages("user", text) }),
];
const inputs = async (client: typeof shop.owner, query = "") =>
  (await client.trajectories(query)).map(({ input }) => input);
const statusOf = async (client: typeof shop.owner, path: string, method = "GET") =>
  (await client.request(path, { method })).status;

test("the same trace id and agent in three projects are three things, and keyless spans go to default", async () => {
  const { traceId } = trace();
  await Promise.all([
    shop.send(asking("walrus", traceId)),
    bank.send(asking("quokka", traceId)),
    service.send(asking("heron", traceId)),
  ]);
  expect(await Promise.all([shop, bank, bank.owner, owner].map((client) => inputs(client)))).toEqual([
    ["walrus"],
    ["quokka"],
    ["quokka"],
    ["heron"],
  ]);
  expect([await inputs(shop, "q=walrus"), await inputs(shop, "q=quokka")]).toEqual([["walrus"], []]);
  await shop.call("/v1/erasures", { type: "trace", id: traceId });
  expect([await inputs(shop), await inputs(bank)]).toEqual([[], ["quokka"]]);
  const metrics = await (await bank.request("/metrics")).text();
  expect(metrics).toContain('spanwheel_ingest_spans_total{result="stored"} 1\n');
  expect(metrics).not.toContain("process_cpu");
});

test("a large turn that was just read in one project is not the answer in another", async () => {
  const { traceId, agent, span } = trace();
  const padding = span(2, 1, "padding", { text: "word ".repeat(1_800_000) });
  const read = async (project: typeof shop) => {
    await project.send([agent(1, null, { "gen_ai.input.messages": messages("user", project.name) }), padding]);
    await expect.poll(async () => (await project.get(`/v1/trajectories?trace_id=${traceId}`)).items).toHaveLength(1);
    return inputs(project, `trace_id=${traceId}`);
  };
  expect([await read(shop), await read(bank)]).toEqual([["shop"], ["bank-eu"]]);
});

test("over gRPC too the key decides the project", async () => {
  const [{ traceId, spans }, metadata] = [finishedTurn(), new Metadata()];
  metadata.set("authorization", `Bearer ${shop.key}`);
  const exporter = new OTLPTraceExporter({ url: `http://${service.grpcAddress}`, metadata });
  expect(await exportOnce(exporter, spans)).toBeUndefined();
  const statuses = await Promise.all([shop, bank, owner].map((client) => statusOf(client, `/v1/traces/${traceId}`)));
  expect(statuses).toEqual([200, 404, 404]);
});

test("a key works under its own project's path alone, and strangers cannot tell which projects exist", async () => {
  const under = (name: string, key?: string) => clientOf(`${service.url}/projects/${name}`, key);
  const names = ["shop", "bank-eu", "default", "nowhere"];
  const statuses = (key?: string) =>
    Promise.all(names.map(async (name) => (await under(name, key).post("/v1/traces", {})).status));
  expect(await statuses(shop.key)).toEqual([200, 403, 403, 403]);
  expect(await statuses()).toEqual([401, 401, 200, 401]);
  expect(await statusOf(inProject(owner, "nowhere"), "/v1/agents")).toBe(404);
});

test("keys and their audit entries are a project's own", async () => {
  const ids = async (client: typeof shop.owner) => (await client.get("/v1/keys")).items.map(({ id }) => id);
  expect([await ids(shop.owner), await ids(owner)]).toEqual([[shop.keyId], []]);
  expect(await statusOf(bank.owner, `/v1/keys/${shop.keyId}`, "DELETE")).toBe(404);
  const made = async (client: typeof shop.owner) =>
    (await client.get("/v1/audit?action=key.create")).items.map(({ subject }) => subject);
  expect([await made(shop), await made(owner)]).toEqual([[shop.keyId], []]);
});

test.each([
  ["default", 409],
  ["shop", 409],
  ["bank_eu", 409],
  ["../up", 400],
  ["Shop", 400],
  ["x".repeat(41), 400],
])("the name %s is refused with %i", async (name, status) => {
  expect((await owner.post("/v1/projects", { name })).status).toBe(status);
});

test("a deleted project's keys are refused, and one made again under its name inherits nothing", async () => {
  const old = await makeProject(owner, "lab");
  await old.send(asking("secret"));
  await old.owner.call("/v1/operators", { name: "lee", password: PASSWORD });
  const lee = inProject(await signIn(service.url, "lee", PASSWORD), "lab");
  expect(await lee.get("/v1/session")).toMatchObject({ role: "admin", projects: ["lab"] });
  expect(await statusOf(lee, "/v1/projects/lab", "DELETE")).toBe(403);
  expect(await statusOf(owner, "/v1/projects/default", "DELETE")).toBe(409);

  expect(await statusOf(owner, "/v1/projects/lab", "DELETE")).toBe(204);
  const stray = trace();
  const sendWith = async (key: string) =>
    (await clientOf(service.url, key).post("/v1/traces", otlpJson([stray.agent(1, null)]))).status;
  expect([await sendWith(old.key), await sendWith("swk_unknown.lab")]).toEqual([401, 401]);

  const fresh = await makeProject(owner, "lab");
  expect([await sendWith(old.key), await statusOf(lee, "/v1/agents"), await inputs(fresh)]).toEqual([401, 401, []]);
  expect((await fresh.owner.get("/v1/keys")).items).toHaveLength(1);
  expect((await fresh.owner.get("/v1/operators")).items).toEqual([]);
  expect(await statusOf(owner, `/v1/traces/${stray.traceId}`)).toBe(404);
  expect(await sendWith("undefined")).toBe(200);
});
