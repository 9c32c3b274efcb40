import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { ATTEMPT_WINDOW_MS } from "../../../src/api/errors.ts";
import { PASSWORD, signedInOperator } from "../../support/operator.ts";
import { clientOf, startTestService, type TestService } from "../../support/service.ts";

const [ATTEMPTS_PER_NAME, ATTEMPTS_PER_ADDRESS, AUDITED_UNKNOWN_NAMES] = [5, 30, 10];
const SESSION_MS = 12 * 3_600_000;

let service: TestService;
beforeEach(async () => {
  service = await startTestService({ publicUrl: "https://spanwheel.example" });
});
afterEach(() => {
  vi.useRealTimers();
  return service.close();
});

const signIn = (password: string, headers = {}) => service.post("/v1/session", { name: "Lead", password }, headers);
const from = (hops: string) => ({ "x-forwarded-for": hops });
const skipAhead = (milliseconds: number) => vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + milliseconds });

test("the link makes one operator, once", async () => {
  const token = await service.store.operators.issueSetupToken();
  const setUp = (name: string, withToken = token) =>
    service.post("/v1/setup", { name, password: PASSWORD, token: withToken });
  expect((await setUp("guess", "swl_wrong")).status).toBe(403);
  expect(await service.get("/v1/session")).toMatchObject({ has_operator: false });

  const responses = await Promise.all([setUp("one"), setUp("two")]);
  expect(responses.map(({ status }) => status).sort()).toEqual([201, 403]);
  expect(responses.find(({ ok }) => ok)!.headers.get("set-cookie")).toMatch(/HttpOnly; Secure; SameSite=Strict/);
  expect(await service.store.operators.issueSetupToken()).toBeUndefined();
});

test("with a public URL, a proxy that sends no forwarding headers is not taken for a local program", async () => {
  const answers = [await service.post("/v1/traces", {}), await service.request("/v1/trajectories")];
  expect(answers.map(({ status }) => status)).toEqual([401, 401]);
});

test("without one, the first operator closes the service to anonymous readers", async () => {
  const local = await startTestService();
  onTestFinished(() => local.close());
  expect(await local.get("/v1/session")).toMatchObject({ open: true });
  await signedInOperator(local.url, local.store);
  expect((await local.request("/v1/trajectories")).status).toBe(401);
});

test("a cookie alone reads but changes nothing, and a foreign page cannot sign in", async () => {
  const op = await signedInOperator(service.url, service.store, "lead");
  const cookieOnly = clientOf(service.url, undefined, { cookie: op.headers.cookie });
  expect(await cookieOnly.get("/v1/session")).toEqual({
    operator: "lead",
    role: "owner",
    projects: ["default"],
    refused: [],
    single_sign_on: false,
    demo: false,
    expires_at: expect.any(String),
    has_operator: true,
    open: false,
  });
  expect((await cookieOnly.post("/v1/keys", { scopes: ["read"] })).status).toBe(403);
  expect((await op.post("/v1/keys", { scopes: ["read"] })).status).toBe(201);
  expect((await signIn(PASSWORD, { origin: "https://page.example" })).status).toBe(403);
  expect((await signIn(PASSWORD, { origin: "https://spanwheel.example" })).status).toBe(200);
});

test("guesses are limited, also when sent at once, until the window has passed", async () => {
  await signedInOperator(service.url, service.store, "lead");
  const guesses = await Promise.all(Array.from({ length: ATTEMPTS_PER_NAME + 3 }, () => signIn("wrong")));
  expect(guesses.map(({ status }) => status).sort()).toEqual([...Array(ATTEMPTS_PER_NAME).fill(401), 429, 429, 429]);
  expect((await signIn(PASSWORD)).status).toBe(429);
  skipAhead(ATTEMPT_WINDOW_MS + 1);
  expect((await signIn(PASSWORD)).status).toBe(200);
});

test("signing in neither counts against an address nor clears its failures", async () => {
  await signedInOperator(service.url, service.store, "lead");
  const address = { subject: "address:203.0.113.7", limit: ATTEMPTS_PER_ADDRESS };
  for (let failures = 1; failures < address.limit; failures++) await service.store.sessions.takeAttempt(address);
  const statuses = [];
  for (const password of [PASSWORD, PASSWORD, "wrong", PASSWORD])
    statuses.push((await signIn(password, from("203.0.113.7"))).status);
  expect(statuses).toEqual([200, 200, 401, 429]);
});

test("changing a password is not audited as a sign-in", async () => {
  const op = await signedInOperator(service.url, service.store);
  await op.post("/v1/session/password", { current: PASSWORD, password: `new ${PASSWORD}` });
  const actions = (await service.store.audit.list({ limit: 9 })).map(({ action }) => action);
  expect(actions).toEqual(["operator.password", "operator.sign_in", "operator.create"]);
});

test.each([
  ["time", () => skipAhead(SESSION_MS + 1)],
  ["signing out", (op) => op.request("/v1/session", { method: "DELETE" })],
  ["a new password", (op) => op.post("/v1/session/password", { current: PASSWORD, password: `new ${PASSWORD}` })],
  [
    "removal",
    async (op) =>
      (await signedInOperator(service.url, service.store)).request(`/v1/operators/${op.name}`, { method: "DELETE" }),
  ],
])("a sign-in ends with %s", async (_, end) => {
  const op = await signedInOperator(service.url, service.store);
  expect((await op.request("/v1/operators")).status).toBe(200);
  await end(op);
  expect([(await op.request("/v1/operators")).status, (await op.request("/v1/trajectories")).status]).toEqual([
    401, 401,
  ]);
});

const guess = (name: string, headers = {}) => service.post("/v1/session", { name, password: "wrong" }, headers);
/** Brings an address to its limit. Each real guess costs a password hash, so the rest are counted in the store. */
async function flood(address: string, guesses: number, headers = {}) {
  const counted = [{ subject: `address:${address}`, limit: ATTEMPTS_PER_ADDRESS }];
  for (let index = guesses; index < ATTEMPTS_PER_ADDRESS; index++) await service.store.sessions.takeAttempt(...counted);
  await Promise.all(Array.from({ length: guesses }, (_, index) => guess(`guess${index}`, headers)));
}

test("behind a proxy, failures lock out their client only, and few of them are listed", async () => {
  const op = await signedInOperator(service.url, service.store, "lead");
  await flood("203.0.113.7", AUDITED_UNKNOWN_NAMES + 1, from("203.0.113.7"));
  expect((await signIn(PASSWORD, from("203.0.113.7"))).status).toBe(429);
  expect((await guess("other", from("198.51.100.1, 203.0.113.7"))).status).toBe(429);
  expect((await signIn(PASSWORD, from("203.0.113.8"))).status).toBe(200);
  expect((await op.get("/v1/audit?action=operator.sign_in_failed")).items).toHaveLength(AUDITED_UNKNOWN_NAMES);
});

test("behind a proxy that names no client, failures lock out only the accounts that were guessed at", async () => {
  await signedInOperator(service.url, service.store, "lead");
  await flood("127.0.0.1", 1);
  expect([(await guess("other")).status, (await signIn(PASSWORD)).status]).toEqual([429, 200]);
  await Promise.all(Array.from({ length: ATTEMPTS_PER_NAME }, () => signIn("wrong")));
  expect((await signIn(PASSWORD)).status).toBe(429);
});

test("a failed sign-in is listed, and a password typed as the name is stored nowhere", async () => {
  const op = await signedInOperator(service.url, service.store, "lead");
  await signIn("wrong", from("203.0.113.7"));
  expect((await guess("correct-horse-battery")).status).toBe(401);
  expect((await op.get("/v1/audit?limit=2")).items).toMatchObject([
    { action: "operator.sign_in_failed", actor: "client:127.0.0.1", subject: null },
    { action: "operator.sign_in_failed", actor: "client:203.0.113.7", subject: "lead" },
  ]);
  const files = readdirSync(service.data).filter((name) => /\.db(-wal)?$/.test(name));
  expect(files.map((name) => readFileSync(join(service.data, name)).includes("correct-horse"))).toEqual([false, false]);
});

test.each([
  ["the demo", { demo: true }, () => ({})],
  ["another service", {}, (url: string) => ({ origin: url })],
])("signing in to %s on the same host, and out again, leaves this session alone", async (_, options, headersOf) => {
  const other = await startTestService(options);
  onTestFinished(() => other.close());
  // As in a browser, cookies are kept by name and sent to every port.
  const jar = new Map<string, string>();
  async function visit({ url }: TestService, method: string, body?: object) {
    const headers = {
      ...headersOf(url),
      cookie: [...jar.values()].join("; "),
      ...(body && { "content-type": "application/json" }),
    };
    const response = await fetch(`${url}/v1/session`, { method, headers, body: JSON.stringify(body) });
    for (const cookie of response.headers.getSetCookie()) jar.set(cookie.split("=")[0], cookie.split(";")[0]);
    return method === "GET" && (await response.json()).operator;
  }
  for (const [to, name] of [
    [service, "lead"],
    [other, "visitor"],
  ] as const) {
    await signedInOperator(to.url, to.store, name);
    await visit(to, "POST", { name, password: PASSWORD });
  }
  expect([await visit(service, "GET"), await visit(other, "GET")]).toEqual(["lead", "visitor"]);
  await visit(other, "DELETE");
  expect([await visit(service, "GET"), await visit(other, "GET")]).toEqual(["lead", null]);
});
