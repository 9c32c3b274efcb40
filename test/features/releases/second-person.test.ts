import { afterAll, beforeAll, expect, test } from "vitest";
import { signedInOperator } from "../../support/operator.ts";
import { clientOf, startTestService, type TestService } from "../../support/service.ts";
import { configure } from "../feedback/turns.ts";
import { recordShop } from "../loop/replay/shop.ts";

let service: TestService;
let ada: Awaited<ReturnType<typeof signedInOperator>>;
let bo: typeof ada;

const requireSecond = (second_person: boolean) =>
  ada.request("/v1/approval-policy", {
    method: "PUT",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ second_person }),
  });
const saying = (text: string) => ({ prompt: { text } });
const REFUSED = /403.*second person/;

beforeAll(async () => {
  service = await startTestService({ background: false });
  [ada, bo] = await Promise.all(["ada", "bo"].map((name) => signedInOperator(service.url, service.store, name)));
  await requireSecond(true);
});
afterAll(() => service.close());

test("a proposer cannot approve, not even through a key that they made and revoked, and another admin can", async () => {
  const { key, id } = await ada.call("/v1/keys", { scopes: ["manage"] });
  const byKey = await clientOf(service.url, key).call("/v1/agents/a/releases", saying("by key"));
  await ada.request(`/v1/keys/${id}`, { method: "DELETE" });
  for (const release of [await ada.propose("a", saying("in person")), byKey]) {
    expect((await bo.get(`/v1/releases/${release.id}`)).barred).toEqual(["ada"]);
    await expect(ada.approve(release)).rejects.toThrow(REFUSED);
    expect((await bo.approve(release)).status).toBe("active");
  }
});

test("a proposer can step back alone, but cannot bring back their release that was taken out", async () => {
  const first = await bo.approve(await ada.propose("b", saying("first")));
  const second = await bo.approve(await ada.propose("b", saying("second")));
  expect((await ada.rollback("b", first.id)).to).toBe(first.id);
  await expect(ada.rollback("b", second.id)).rejects.toThrow(REFUSED);
  expect((await bo.rollback("b", second.id)).to).toBe(second.id);
});

test("trained weights count as proposed by who opened the training, and by who sent them", async () => {
  await recordShop(service, "shop");
  await ada.call("/v1/agents/shop/tasks/mine", {});
  const base_url = `${service.url}/v1/nowhere`;
  await configure(service, "shop", { agent_model: { name: "m", base_url } });
  const { id } = await ada.call("/v1/agents/shop/trainings", { base: "m", base_url });
  const weights = { weights_digest: `sha256:${"a".repeat(64)}`, context_window: 4096 };
  const { release_id } = await bo.call(`/v1/trainings/${id}/candidate`, weights);
  expect((await ada.get(`/v1/releases/${release_id}`)).barred).toEqual(["ada", "bo"]);
});

test("ending the rule is audited, and lets a proposer approve", async () => {
  const release = await ada.propose("c", saying("mine"));
  await requireSecond(false);
  expect((await ada.approve(release)).status).toBe("active");
  const { items } = await ada.get("/v1/audit?action=approval_policy.set");
  expect(items.map(({ actor, details }) => [actor, details.second_person])).toEqual([
    ["ada", false],
    ["ada", true],
  ]);
});
