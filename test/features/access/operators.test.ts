import { hash } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { PASSWORD, signedInOperator, signIn } from "../../support/operator.ts";
import { clientOf, startTestService, type TestService } from "../../support/service.ts";

let service: TestService;
let op: Awaited<ReturnType<typeof signedInOperator>>;
beforeAll(async () => {
  service = await startTestService({ background: false });
  op = await signedInOperator(service.url, service.store, "cora");
});
afterAll(() => service.close());

const add = (name: string) => op.post("/v1/operators", { name, password: PASSWORD });

test.each([
  [" Ada  Lovelace ", "ada lovelace", "ADA\u00a0LOVELACE"],
  ["प्रिया शर्मा", "प्रिया शर्मा", "प्\u200dरिया शर्मा"],
  ["Zoe\u0308 O’Brien", "zoë o'brien", "Zoë O'Brien"],
  ["山田\u3000太郎", "山田 太郎", "山田 太郎"],
  ["Иван@example.com", "иван@example.com", "иван@example.com"],
])("%s is added, signs in however it is typed, and is removed", async (typed, name, retyped) => {
  expect(await (await add(typed)).json()).toMatchObject({ name });
  expect((await (await signIn(service.url, retyped, PASSWORD)).get("/v1/session")).operator).toBe(name);
  expect((await op.request(`/v1/operators/${encodeURIComponent(retyped)}`, { method: "DELETE" })).status).toBe(204);
});

test.each([
  ["a line break", "co\nra", 400],
  ["an escape sequence", "eve\u001b[2K", 400],
  ["reversed text", "eve\u202earoc", 400],
  ["an invisible joiner", "co\u200dra", 400],
  ["a blank letter", "cora\u3164", 400],
  ["a tower of marks", `x${"\u0301".repeat(9)}`, 400],
  ["a colon, as programs have", "service：judge", 400],
  ["only spaces", "  ", 400],
  ["too many letters", "x".repeat(129), 400],
  ["a Cyrillic letter among Latin ones", "c\u043era", 400],
  ["the wide form of a taken one", "ｃｏｒａ", 409],
])("a name with %s is refused", async (_, name, status) => {
  expect((await add(name)).status).toBe(status);
});

test("a name in another alphabet that looks like a taken one is refused", async () => {
  expect([(await add("poe")).status, (await add("\u0440\u043e\u0435")).status]).toEqual([201, 409]);
});

test("an operator whose stored name today's rules would refuse still signs in", async () => {
  await service.store.operators.add({ name: "ｓ\u0430m", password: PASSWORD }, { actor: "cli:test" });
  expect((await service.post("/v1/session", { name: "ｓ\u0430m", password: PASSWORD })).status).toBe(200);
});

test("an agent's audit log keeps what applies to all agents, except for a key that is bound to it", async () => {
  const { key } = await op.call("/v1/keys", { scopes: ["read"], agent: "shop" });
  await op.call("/v1/keys", { scopes: ["read"], agent: "billing" });
  await op.call("/v1/rules", { type: "returned", tool: "t" });
  expect((await op.get("/v1/audit?agent=shop&limit=2")).items).toMatchObject([
    { action: expect.stringMatching(/^rule\./), agent: null },
    { action: "key.create", agent: "shop" },
  ]);
  expect((await clientOf(service.url, key).get("/v1/audit")).items).toMatchObject([{ agent: "shop" }]);
});

test("a sign-in alone sets nobody's password, and its own password sets another's", async () => {
  const [one, other] = [
    await signedInOperator(service.url, service.store),
    await signedInOperator(service.url, service.store),
  ];
  const password = "another long password";
  const set = async (name: string, current: string) =>
    (await one.post(`/v1/operators/${name}/password`, { current, password })).status;
  expect([await set(one.name, "a guess"), await set(other.name, "a guess"), await set("nobody", PASSWORD)]).toEqual([
    401, 401, 404,
  ]);
  expect((await other.get("/v1/session")).operator).toBe(other.name);
  expect(await set(other.name, PASSWORD)).toBe(204);
  expect((await other.get("/v1/session")).operator).toBeNull();
  expect((await service.post("/v1/session", { name: other.name, password })).status).toBe(200);
});

test("a key is found by the hash of its secret", async () => {
  const operator = await signedInOperator(service.url, service.store);
  await operator.call("/v1/keys", { scopes: ["read"] });
  const { key, ...made } = await operator.call("/v1/keys", { scopes: ["ingest"] });
  expect((await operator.get(`/v1/keys?hash=${hash("sha256", key)}`)).items).toEqual([made]);
  expect((await operator.get(`/v1/keys?hash=${hash("sha256", "other")}`)).items).toEqual([]);
});
