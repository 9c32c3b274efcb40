import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { issueSetupToken } from "../../src/access/operators.ts";
import { ATTEMPT_WINDOW_MS, ATTEMPTS_PER_ADDRESS, ATTEMPTS_PER_NAME, SESSION_MS } from "../../src/access/sign-in.ts";
import { PASSWORD, signedInOperator } from "../support/operator.ts";
import { clientOf, startTestService, type TestService } from "../support/service.ts";

let service: TestService;
beforeEach(async () => {
  service = await startTestService({ publicUrl: "https://spanwheel.example" });
});
afterEach(() => {
  vi.useRealTimers();
  return service.close();
});

const signIn = (password: string, headers = {}) => service.post("/v1/session", { name: "Lead", password }, headers);
const skipAhead = (milliseconds: number) => vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + milliseconds });

test("the link makes one operator, once, and that closes the service to anonymous readers", async () => {
  const token = await issueSetupToken(service.store.operators);
  const setUp = (name: string, withToken = token) =>
    service.post("/v1/setup", { name, password: PASSWORD, token: withToken });
  expect((await setUp("guess", "swl_wrong")).status).toBe(403);
  expect(await service.get("/v1/session")).toMatchObject({ open: true, has_operator: false });

  const responses = await Promise.all([setUp("one"), setUp("two")]);
  expect(responses.map(({ status }) => status).sort()).toEqual([201, 403]);
  expect(responses.find(({ ok }) => ok)!.headers.get("set-cookie")).toMatch(/HttpOnly; Secure; SameSite=Strict/);
  expect(await issueSetupToken(service.store.operators)).toBeUndefined();
  expect((await service.request("/v1/trajectories")).status).toBe(401);
});

test("a cookie alone reads but changes nothing, and a foreign page cannot sign in", async () => {
  const op = await signedInOperator(service.url, service.store, "lead");
  const cookieOnly = clientOf(service.url, undefined, { cookie: op.headers.cookie });
  expect(await cookieOnly.get("/v1/session")).toEqual({
    operator: "lead",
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
  const address = { subject: "address:127.0.0.1", limit: ATTEMPTS_PER_ADDRESS };
  for (let failures = 1; failures < address.limit; failures++) await service.store.sessions.takeAttempt([address], 0);
  const statuses = [];
  for (const password of [PASSWORD, PASSWORD, "wrong", PASSWORD]) statuses.push((await signIn(password)).status);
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
  ["removal", (op) => service.store.operators.remove(op.name, "cli:test")],
])("a sign-in ends with %s", async (_, end) => {
  const op = await signedInOperator(service.url, service.store);
  expect((await op.request("/v1/operators")).status).toBe(200);
  await end(op);
  expect([(await op.request("/v1/operators")).status, (await op.request("/v1/trajectories")).status]).toEqual([
    401, 401,
  ]);
});
