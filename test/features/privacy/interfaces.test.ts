// The routes and the commands, against a running service.
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { DAY } from "../../../src/lib/time.ts";
import { spanwheel, spanwheelJson } from "../../support/cli.ts";
import { makeKey } from "../../support/operator.ts";
import { clientOf, startTestService, type TestService } from "../../support/service.ts";
import { record, turn } from "../feedback/turns.ts";

let service: TestService;
beforeEach(async () => {
  service = await startTestService();
});
afterEach(() => service.close());

const put = (client, path: string, body: object) =>
  client.request(path, { method: "PUT", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });
const inputs = async (client = service) => (await client.trajectories()).map(({ input }) => input);
const here = (words: string) => [...words.split(" "), "--data", service.data];

async function recordOld(input: string) {
  using _ = vi.spyOn(Date, "now").mockReturnValue(Date.now() - 40 * DAY);
  await record(service, turn("a", { input }));
}

test("a policy is set, listed and removed over HTTP", async () => {
  const policy = {
    agent: "*",
    content: "drop",
    mask_secrets: true,
    mask_personal: [],
    mask_patterns: [],
    services: [],
  };
  expect(await (await put(service, "/v1/content-policies/*", { content: "drop" })).json()).toEqual(policy);
  expect(await service.get("/v1/content-policies")).toEqual({ items: [policy] });
  await record(service, turn("a"));
  expect(await inputs()).toEqual([null]);
  const remove = async () => (await service.request("/v1/content-policies/*", { method: "DELETE" })).status;
  expect([await remove(), await remove()]).toEqual([204, 404]);
});

test("a request that does not say exactly what to remove is refused, and so is a bound or reading key", async () => {
  const [{ traceId }] = await record(service, turn("a", { user: "ann" }));
  const ann = { type: "user", id: "ann" };
  const vague = [
    {},
    { type: "user" },
    { ...ann, id: "" },
    { ...ann, dryrun: true },
    { type: "trace", id: "ann" },
    { type: "trace", id: traceId, agent: "b" },
  ];
  for (const body of vague) expect((await service.post("/v1/erasures", body)).status).toBe(400);
  for (const body of [{}, { days: 0 }, { days: 0.5 }])
    expect((await put(service, "/v1/retention", body)).status).toBe(400);
  expect(await service.call("/v1/erasures", { ...ann, dry_run: true })).toMatchObject({ traces: 1 });

  const keyed = async (request) => clientOf(service.url, (await makeKey(service.store, request)).key);
  for (const client of [await keyed({ scopes: ["manage"], agent: "a" }), await keyed({ scopes: ["read"] })]) {
    const answers = [
      await client.post("/v1/erasures", ann),
      await put(client, "/v1/retention", { days: 1 }),
      await put(client, "/v1/content-policies/a", {}),
    ];
    expect(answers.map(({ status }) => status)).toEqual([403, 403, 403]);
  }
  const manager = await keyed({ scopes: ["manage", "read"] });
  expect(await manager.call("/v1/erasures", ann)).toMatchObject({ traces: 1 });
  expect((await manager.request(`/v1/traces/${traceId}`)).status).toBe(404);
});

test("the service applies retention by itself, and a dry run sets nothing", async () => {
  await recordOld("old");
  await record(service, turn("a", { input: "new" }));
  expect(await (await put(service, "/v1/retention", { days: 30, dry_run: true })).json()).toEqual({
    days: 30,
    expired_traces: 1,
  });
  expect(await service.get("/v1/retention")).toEqual({ days: null, expired_traces: 0 });
  await put(service, "/v1/retention", { days: 30 });
  const replica = await startTestService({ data: service.data });
  await expect
    .poll(() => service.get("/v1/retention"))
    .toEqual({ days: 30, expired_traces: 0 })
    .finally(replica.close);
  expect(await inputs()).toEqual(["new"]);
});

test("the commands reach a running service, and remove nothing unless told to", async () => {
  await recordOld("old");
  await record(service, turn("a", { input: "ann's", user: "ann" }));
  const unconfirmed = await Promise.all([spanwheel(here("erase user ann")), spanwheel(here("retention 30"))]);
  expect(unconfirmed).toMatchObject(Array(2).fill({ code: 1, stderr: expect.stringContaining("pass --yes") }));
  expect(await inputs()).toHaveLength(2);

  expect(
    await Promise.all(
      ["erase user ann --yes", "retention 30d --yes", "content set a --drop"].map((words) =>
        spanwheelJson(here(words)),
      ),
    ),
  ).toMatchObject([{ traces: 1 }, { days: 30 }, { content: "drop" }]);
  await record(service, turn("a"));
  expect(await inputs()).toEqual([null]);
});

test("the commands work on a remote service with a key, and only within its scopes", async () => {
  await recordOld("old");
  await record(service, turn("a", { input: "ann's", user: "ann" }));
  const keyFor = async (...scopes: string[]) => (await makeKey(service.store, { scopes })).key;
  const [manager, reader] = [await keyFor("manage", "read"), await keyFor("read")];
  const remote = (words: string, key = manager) => [...words.split(" "), "--url", service.url, "--key", key];
  expect(await spanwheel(remote("erase user ann --yes", reader))).toMatchObject({ code: 1 });
  expect(await inputs(clientOf(service.url, reader))).toHaveLength(2);

  const commands = ["erase user ann --yes", "retention 30 --yes", "content set a --drop"];
  expect(await Promise.all(commands.map((words) => spanwheelJson(remote(words))))).toMatchObject([
    { traces: 1 },
    { days: 30, expired_traces: 1 },
    { content: "drop" },
  ]);
  expect(await spanwheelJson(remote("content apply a --yes"))).toMatchObject({ traces: 1 });
  expect(await inputs(clientOf(service.url, reader))).toEqual([null]);
});
