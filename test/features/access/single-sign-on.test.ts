import { globSync, readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { PASSWORD, signedInOperator } from "../../support/operator.ts";
import { clientOf, startTestService, type TestService } from "../../support/service.ts";
import { CLIENT, startProvider } from "./provider.ts";

/** The browser is played by the test, so nothing is ever sent here. */
const publicUrl = "http://localhost";
const roles = [
  { group: "leads", project: "default", role: "admin" },
  { group: "support", project: "default", role: "reviewer" },
  { group: "staff", project: "default", role: "viewer" },
] as const;
const people: Record<string, object> = {};

let provider: Awaited<ReturnType<typeof startProvider>>;
let service: TestService;
let owner: Awaited<ReturnType<typeof signedInOperator>>;

const startWith = (changed: object, data?: string) =>
  startTestService({
    ...{ data, publicUrl, background: false },
    singleSignOn: { ...CLIENT, issuer: provider.issuer, groupsClaim: "groups", roles: [...roles], ...changed },
  });

async function replica(changed: object = {}) {
  const other = await startWith(changed, service.data);
  onTestFinished(() => other.close());
  return other;
}

beforeAll(async () => {
  provider = await startProvider(publicUrl, people);
  service = await startWith({});
  expect((await service.post("/v1/session/sso/start", {})).status).toBe(409);
  owner = await signedInOperator(service.url, service.store, "ada@example.com");
});
afterAll(() => Promise.all([service.close(), provider.close()]));

async function begin(who: string, at = service, from = provider) {
  const { url, attempt } = await at.call("/v1/session/sso/start", {});
  return { attempt, answer: await from.visit(url, who) };
}

async function finish(body: object, at = service) {
  const response = await at.post("/v1/session/sso/finish", body);
  const answer = await response.json();
  const headers = { cookie: response.headers.getSetCookie()[0]?.split(";")[0], "x-csrf-token": answer.csrf_token };
  return { status: response.status, ...answer, ...clientOf(service.url, undefined, headers) };
}

test("the highest of a person's groups is their role, and a group that they lose is gone at their next sign-in", async () => {
  people.bo = { email: "Bo@example.com", groups: ["staff", "support", "choir"] };
  const first = await finish(await begin("bo"));
  expect(await first.get("/v1/session")).toMatchObject({ operator: "bo@example.com (sso)", role: "reviewer" });

  people.bo = { email: "renamed@example.com", groups: "staff" };
  expect((await finish(await begin("bo"))).operator).toBe(first.operator);
  expect((await first.get("/v1/session")).role).toBe("viewer");

  people.bo = { groups: [] };
  expect(await finish(await begin("bo"))).toMatchObject({ status: 403, message: expect.stringContaining("groups") });
  expect((await first.request("/v1/agents")).status).toBe(401);
  const { items } = await owner.get("/v1/audit?action=operator.role");
  expect(items.map(({ details }) => details.role)).toEqual([null, "viewer", "reviewer"]);
});

test("an e-mail address takes over no account, nor does the same subject at another issuer", async () => {
  people.one = people.two = { email: owner.name, groups: ["staff"] };
  const second = await startProvider(publicUrl, people, { inIdToken: true });
  onTestFinished(second.close);
  const moved = await replica({ issuer: second.issuer });
  const all = [
    await finish(await begin("one")),
    await finish(await begin("two")),
    await finish(await begin("one", moved, second), moved),
  ];
  expect(all.map(({ operator }) => operator)).toEqual(["sso", "sso 2", "sso 3"].map((tag) => `${owner.name} (${tag})`));
  expect((await all[0].request("/v1/keys")).status).toBe(403);
  expect((await owner.get("/v1/session")).role).toBe("owner");
});

test("they can be given neither a password nor a role by hand, and cannot remove the last admin with a password", async () => {
  people.lead = { name: "Lead", groups: ["leads"] };
  const lead = await finish(await begin("lead"));
  const path = `/v1/operators/${encodeURIComponent(lead.operator)}`;
  const headers = { "content-type": "application/json" };
  const answers = [
    await owner.post(`${path}/password`, { current: PASSWORD, password: PASSWORD }),
    await owner.request(`${path}/role`, { method: "PUT", headers, body: '{"role":"viewer"}' }),
    await lead.request(`/v1/operators/${owner.name}`, { method: "DELETE" }),
    await service.post("/v1/session", { name: lead.operator, password: "" }),
  ];
  expect(answers.map(({ status }) => status)).toEqual([409, 409, 409, 401]);
});

test("an answer works once, on any replica, and only for the attempt that asked", async () => {
  people.cy = { groups: ["staff"] };
  const [mine, theirs] = [await begin("cy"), await begin("cy")];
  const stolen = new URLSearchParams(mine.answer);
  stolen.set("code", new URLSearchParams(theirs.answer).get("code"));
  expect((await finish({ ...mine, answer: theirs.answer })).message).toMatch(/"state"/);
  expect((await finish({ ...mine, answer: `?${stolen}` })).message).toMatch(/invalid_grant/);
  expect(await finish(mine, await replica())).toMatchObject({ status: 200, operator: "cy (sso)" });
  expect((await finish(mine)).status).toBe(401);
});

test("a refusal, a wrong secret and a missing provider each say so, and the secret is not stored", async () => {
  people.di = { groups: ["staff"] };
  expect((await finish(await begin("a stranger"))).message).toBe("single sign-on failed: access_denied");
  const misconfigured = await replica({ clientSecret: "wrong" });
  expect((await finish(await begin("di"), misconfigured)).message).toBe("single sign-on failed: invalid_client");
  const lost = await replica({ issuer: `${provider.issuer}/none` });
  expect((await lost.post("/v1/session/sso/start", {})).status).toBe(503);
  const files = globSync(`${service.data}/*.db*`);
  expect(files).not.toEqual([]);
  expect(files.filter((file) => readFileSync(file).includes(CLIENT.clientSecret))).toEqual([]);
});
