import { afterAll, beforeAll, expect, test } from "vitest";
import { PASSWORD, signedInOperator, signIn } from "../../support/operator.ts";
import { inProject } from "../../support/projects.ts";
import { startTestService, type TestService } from "../../support/service.ts";

let service: TestService;
let owner: Awaited<ReturnType<typeof signIn>>;
let lead: typeof owner;

const put = async (client, path: string, body: object) =>
  client.request(path, { method: "PUT", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });
const setRole = async (client, name: string, role: string) =>
  (await put(client, `/v1/operators/${name}/role`, { role })).status;
const setPassword = async (client, name: string) =>
  (await client.post(`/v1/operators/${name}/password`, { current: PASSWORD, password: PASSWORD })).status;
const remove = async (client, name: string) =>
  (await client.request(`/v1/operators/${name}`, { method: "DELETE" })).status;
const add = (client, name: string, role?: string) => client.call("/v1/operators", { name, password: PASSWORD, role });

beforeAll(async () => {
  service = await startTestService({ background: false });
  owner = await signedInOperator(service.url, service.store, "owner");
  await owner.call("/v1/projects", { name: "shop" });
  expect((await add(inProject(owner, "shop"), "lead")).role).toBe("admin");
  lead = await signIn(`${service.url}/projects/shop`, "lead", PASSWORD);
});
afterAll(() => service.close());

test("a new role holds for the next request, and the last admin of default keeps theirs", async () => {
  await add(owner, "vi", "viewer");
  const vi = await signIn(service.url, "vi", PASSWORD);
  expect([await setRole(vi, "vi", "admin"), await setRole(owner, "owner", "viewer")]).toEqual([403, 409]);
  await expect(service.store.operators.remove("owner", { actor: "cli:test" })).rejects.toThrow(/last admin/);
  await setRole(owner, "vi", "admin");
  expect((await vi.request("/v1/keys")).status).toBe(200);
  await setRole(owner, "vi", "viewer");
  expect((await (await vi.request("/v1/keys")).json()).message).toBe("this needs the role admin; your role is viewer");
  expect((await vi.post("/v1/session/password", { current: PASSWORD, password: PASSWORD })).status).toBe(204);
});

test("a project's admin reaches nobody's role or password elsewhere", async () => {
  await add(owner, "both", "reviewer");
  expect([await setRole(lead, "both", "viewer"), await remove(lead, "both")]).toEqual([404, 404]);
  await setRole(inProject(owner, "shop"), "both", "viewer");
  expect((await lead.get("/v1/operators")).items.map(({ name }) => name)).toEqual(["both", "lead"]);
  expect([await setPassword(lead, "both"), await remove(lead, "both?everywhere=true")]).toEqual([403, 403]);
  expect(await remove(lead, "both")).toBe(204);
  expect((await lead.get("/v1/audit?action=operator.remove")).items).toMatchObject([
    { actor: "lead", subject: "both" },
  ]);
  expect((await owner.get("/v1/operators")).items).toContainEqual(
    expect.objectContaining({ name: "both", role: "reviewer" }),
  );
});

test("an account whose password a project's admin chose gets no role elsewhere until an owner sets another", async () => {
  await add(lead, "planted", "viewer");
  expect(await setRole(owner, "planted", "admin")).toBe(409);
  expect([await setPassword(owner, "planted"), await setRole(owner, "planted", "viewer")]).toEqual([204, 204]);
  expect(await remove(owner, "planted?everywhere=true")).toBe(204);
  expect((await service.post("/v1/session", { name: "planted", password: PASSWORD })).status).toBe(401);
});

test("a project's admin can require a second approver there, and only an owner can end that", async () => {
  const set = async (client, second_person: boolean) =>
    (await put(client, "/v1/approval-policy", { second_person })).status;
  expect([await set(lead, true), await set(lead, false)]).toEqual([200, 403]);
  expect(await owner.get("/v1/approval-policy")).toEqual({ second_person: false });
  const { key } = await lead.call("/v1/keys", { scopes: ["manage"] });
  const proposed = await service.post(
    "/v1/agents/a/releases",
    { prompt: { text: "x" } },
    { authorization: `Bearer ${key}` },
  );
  await expect(lead.approve(await proposed.json())).rejects.toThrow(/second person/);
  expect(await set(inProject(owner, "shop"), false)).toBe(200);
});

test("a reviewer rates a turn, and cannot call that a verification", async () => {
  await add(owner, "rater", "reviewer");
  const rater = await signIn(service.url, "rater", PASSWORD);
  const give = async (source: string) => (await rater.post("/v1/feedback", { run_id: "r", score: 1, source })).status;
  expect([await give("user"), await give("verification")]).toEqual([201, 403]);
});
