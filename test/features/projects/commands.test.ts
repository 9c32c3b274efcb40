import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spanwheel, spanwheelJson } from "../../support/cli.ts";
import { PASSWORD } from "../../support/operator.ts";
import { inProject, keptFolder, serviceWithOwner } from "../../support/projects.ts";
import { clientOf } from "../../support/service.ts";
import { turn } from "../feedback/turns.ts";

test("commands make a project, reach it by flag, variable or key, connect an agent to it, and delete it", async () => {
  const { service, owner } = await serviceWithOwner();
  const [data, home] = [["--data", service.data], join(keptFolder(), ".openclaw")];
  const env = { SPANWHEEL_PROJECT: "shop" };
  await spanwheelJson(["project", "create", "shop", ...data], { env });
  const { key } = await spanwheelJson(["key", "create", "--project", "shop", "--scope", "ingest,read", ...data]);
  await clientOf(service.url, key).send(turn("support").spans);
  await expect.poll(() => inProject(owner, "shop").trajectories()).toHaveLength(1);

  mkdirSync(home);
  writeFileSync(join(home, "openclaw.json"), "{}");
  const connect = ["connect", "openclaw", "--home", home, ...data];
  const person = ["lee", "--role", "viewer", "--operator", owner.name, "--password-stdin"];
  const [listed, mismatched, connected] = await Promise.all([
    spanwheelJson(["trajectories", "list", ...data], { env }),
    spanwheel(["trajectories", "list", "--url", service.url, "--key", key, "--project", "default"]),
    spanwheelJson([...connect, "--url", service.url, "--content"], { env }),
    spanwheelJson(["operator", "create", ...person, ...data], { env, input: `${PASSWORD}\n${PASSWORD}\n` }),
  ]);
  expect([listed.items.length, mismatched.stderr]).toEqual([1, "spanwheel: this key belongs to the project shop\n"]);
  expect(connected).toMatchObject({ url: `${service.url}/projects/shop`, notes: [] });
  const pluginKey = /swk_[\w.-]+/.exec(readFileSync(join(home, "openclaw.json"), "utf8"))?.[0];
  expect((await clientOf(connected.url, pluginKey).post("/v1/traces", {})).status).toBe(200);
  const added = async (client) =>
    (await client.get("/v1/audit?action=operator.create")).items.map((one) => one.subject);
  expect([await added(inProject(owner, "shop")), await added(owner)]).toEqual([["lee"], [owner.name]]);

  const [again, unasked] = await Promise.all([spanwheel(connect), spanwheel(["project", "delete", "shop", ...data])]);
  expect(again.stderr).toContain("pass --project shop");
  expect(unasked.stderr).toContain("pass --yes");
  await spanwheelJson(["project", "delete", "shop", "--yes", ...data]);
  expect((await owner.get("/v1/projects")).items).toEqual([{ name: "default", created_at: null }]);

  await owner.call("/v1/projects", { name: "shop" });
  await spanwheelJson([...connect, "--url", service.url], { env });
  const renewed = /swk_[\w.-]+/.exec(readFileSync(join(home, "openclaw.json"), "utf8"))?.[0];
  expect((await clientOf(connected.url, renewed).post("/v1/traces", {})).status).toBe(200);
});
