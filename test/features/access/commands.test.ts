import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { checkAlerts } from "../../../src/features/alerts/index.ts";
import { SCOPES } from "../../../src/model/caller.ts";
import { CLI, spanwheel, spanwheelJson } from "../../support/cli.ts";
import { makeKey, PASSWORD, signIn } from "../../support/operator.ts";
import { startTestService, type TestService } from "../../support/service.ts";

const NEW_PASSWORD = "another long password";
let service: TestService;
const operator = (args: string[], ...lines: string[]) =>
  spanwheel(["operator", ...args, "--password-stdin", "--data", service.data], { input: `${lines.join("\n")}\n` });
const remotely = (args: string[], ...lines: string[]) =>
  spanwheel([...args, "--url", service.url, "--operator", "lead", "--password-stdin"], {
    input: `${lines.join("\n")}\n`,
  });
const signsIn = async (name: string, password: string) => (await service.post("/v1/session", { name, password })).ok;

beforeAll(async () => {
  service = await startTestService({ background: false });
  expect((await operator(["create", "lead"], PASSWORD)).code).toBe(0);
});
afterAll(() => service.close());

/** Runs the command on a real terminal, and types an answer at each prompt. */
async function onTerminal(args: string, answers: string[]) {
  const env = { ...process.env, NODE: process.execPath, CLI, SPANWHEEL_DATA: service.data };
  const child = spawn("script", ["-qec", `"$NODE" "$CLI" operator ${args}`, "/dev/null"], { env });
  let [shown, typed] = ["", 0];
  child.stdout.on("data", (chunk) => {
    shown += chunk;
    if ((shown.match(/(name|password|more\)|Again): /g) ?? []).length > typed)
      child.stdin.write(`${answers[typed++]}\r`);
  });
  const [code] = await once(child, "close");
  return { code, shown };
}

test("after the first operator, a shell alone can neither add, take over nor remove one", async () => {
  const attempts = await Promise.all([
    operator(["create", "agent"], NEW_PASSWORD),
    operator(["password", "lead"], NEW_PASSWORD),
    operator(["remove", "lead"]),
    operator(["create", "agent", "--operator", "lead"], "a guess", NEW_PASSWORD),
    operator(["create", "agent", "--recover"], NEW_PASSWORD),
  ]);
  const reasons = [...Array(3).fill("needs an operator's password"), "password is wrong", "only on a terminal"];
  expect(attempts).toMatchObject(reasons.map((reason) => ({ code: 1, stderr: expect.stringContaining(reason) })));
  expect([await signsIn("agent", NEW_PASSWORD), await signsIn("lead", PASSWORD)]).toEqual([false, true]);
});

test("an operator's password allows each change, which the audit log puts to their name", async () => {
  const asLead = ["Ada Lovelace", "--operator", "lead"];
  await operator(["create", ...asLead], PASSWORD, `first ${NEW_PASSWORD}`);
  await operator(["password", ...asLead], PASSWORD, NEW_PASSWORD);
  expect(await signsIn("ada lovelace", NEW_PASSWORD)).toBe(true);
  await operator(["remove", ...asLead], PASSWORD);
  const { items } = await spanwheelJson(["audit", "--data", service.data]);
  expect(items.filter(({ subject }) => subject === "ada lovelace")).toMatchObject(
    ["remove", "password", "create"].map((change) => ({ actor: "lead", action: `operator.${change}` })),
  );
});

test("on a running service, an operator's password allows the same changes", async () => {
  await remotely(["operator", "create", "Alan"], PASSWORD, `first ${NEW_PASSWORD}`);
  await remotely(["operator", "password", "Alan"], PASSWORD, NEW_PASSWORD);
  expect(await signsIn("alan", NEW_PASSWORD)).toBe(true);
  expect((await remotely(["operator", "list"], PASSWORD)).stdout).toMatch(/alan.*\nlead/);
  await remotely(["operator", "remove", "Alan"], PASSWORD);
  const { key } = await makeKey(service.store, { scopes: ["read"] });
  const { items } = await spanwheelJson(["audit", "--url", service.url, "--key", key, "--limit", "2000"]);
  expect(items.filter(({ subject }) => subject === "alan")).toMatchObject(
    ["remove", "password", "create"].map((change) => ({ actor: "lead", action: `operator.${change}` })),
  );
});

test("on a running service, an operator makes and revokes a key", async () => {
  const { id, scopes } = JSON.parse((await remotely(["key", "create", "--scope", "read", "--json"], PASSWORD)).stdout);
  expect(scopes).toEqual(["read"]);
  await remotely(["key", "revoke", id], PASSWORD);
  const { items } = await spanwheelJson(["key", "list", "--data", service.data]);
  expect(items).toContainEqual(expect.objectContaining({ id, revoked_at: expect.any(String) }));
});

test("on a running service, no key makes a credential and nobody recovers", async () => {
  const { key } = await makeKey(service.store, { scopes: [...SCOPES] });
  const keys = await service.store.keys.list();
  const keyed = (...args: string[]) =>
    spanwheel([...args, "--url", service.url, "--key", key], { input: NEW_PASSWORD });
  const attempts = await Promise.all([
    keyed("key", "create", "--scope", "manage"),
    keyed("operator", "create", "agent", "--password-stdin"),
    keyed("operator", "password", "lead", "--recover"),
    remotely(["operator", "password", "lead"], "a guess", NEW_PASSWORD),
  ]);
  const reasons = ["pass --operator", "needs an operator's password", "needs the data at hand", "password is wrong"];
  expect(attempts).toMatchObject(reasons.map((reason) => ({ code: 1, stderr: expect.stringContaining(reason) })));
  expect([await service.store.keys.list(), await signsIn("lead", PASSWORD)]).toEqual([keys, true]);
});

test.runIf(process.platform === "linux")("a terminal asks for the operator, and shows no password", async () => {
  const { code, shown } = await onTerminal("create grace", ["lead", PASSWORD, NEW_PASSWORD, NEW_PASSWORD]);
  expect([code, shown.includes(PASSWORD), await signsIn("grace", NEW_PASSWORD)]).toEqual([0, false, true]);
});

test.runIf(process.platform === "linux")("a recovery on a terminal is audited, and alerts any webhook", async () => {
  const alerts = [];
  const hook = createServer(async (request, response) => response.end(String(alerts.push(await json(request)))));
  await once(hook.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void hook.close());
  const body = JSON.stringify({ url: `http://127.0.0.1:${hook.address().port}`, events: [] });
  const lead = await signIn(service.url, "lead", PASSWORD);
  await lead.request("/v1/webhook", { method: "PUT", headers: { "content-type": "application/json" }, body });

  expect((await onTerminal("password lead --recover", [NEW_PASSWORD, NEW_PASSWORD])).code).toBe(0);
  const recovered = await signIn(service.url, "lead", NEW_PASSWORD);
  expect((await recovered.get("/v1/audit?action=operator.recover")).items).toMatchObject([{ subject: "lead" }]);
  expect((await spanwheelJson(["status", "--data", service.data])).warnings[0]).toContain("--recover");
  await checkAlerts(service.store);
  expect(alerts).toMatchObject([{ event: "operator_recovered", details: { operator: "lead" } }]);
});

test("only an admin's password changes a role, on the data or through a service", async () => {
  const own = await startTestService({ background: false });
  onTestFinished(() => own.close());
  await own.store.operators.add({ name: "lead", password: PASSWORD }, { actor: "cli:test" });
  const run = (by: string, ...args: string[]) =>
    spanwheel([...args, "--operator", by, "--password-stdin"], {
      input: `${PASSWORD}\n`.repeat(args.includes("create") ? 2 : 1),
    });
  const [data, url] = [
    ["--data", own.data],
    ["--url", own.url],
  ];
  await run("lead", "operator", "create", "sam", "--role", "reviewer", ...data);
  expect((await run("sam", "operator", "role", "sam", "admin", ...data)).stderr).toContain("your role is reviewer");
  expect((await run("lead", "operator", "role", "sam", "admin", ...url)).stdout).toBe("Set the role of sam to admin\n");
  expect((await run("sam", "release", "second-person", "on", ...url)).stdout).toContain("did not propose");
});
