import { expect, test } from "vitest";
import { turn } from "../features/feedback/turns.ts";
import { PASSWORD } from "../support/operator.ts";
import { inProject } from "../support/projects.ts";
import {
  accessibilityFindings,
  button,
  link,
  phoneFindings,
  rows,
  serviceWithOperator,
  shows,
  signIn,
} from "./support.ts";

const { service, op, signedInAt } = await serviceWithOperator();

test("an owner makes a project, switches to it and deletes it, and its viewer lands in it", async () => {
  await service.send(turn("a", { input: "asked in default" }).spans);
  const page = await signedInAt("/settings/projects");
  const picker = page.getByLabel("Project", { exact: true });
  await link(page, "default").waitFor();
  expect(await picker.count()).toBe(0);
  await button(page, "Make a project").click();
  await page.getByLabel("Name").fill("shop");
  await button(page, "Make the project").click();
  await picker.waitFor();
  expect([...(await accessibilityFindings(page)), ...(await phoneFindings(page))]).toEqual([]);

  const shop = inProject(op, "shop");
  await shop.send(turn("a", { input: "asked in shop" }).spans);
  await picker.selectOption("shop");
  await page.waitForURL("**/projects/shop/");
  await page.goto(`${service.url}/projects/shop/conversations?range=all`);
  expect(await link(page, "CSV").getAttribute("href")).toMatch(/^\/projects\/shop\/v1\//);
  await link(page, "Trajectories").click();
  await shows(page, "asked in shop");
  expect(await rows(page).count()).toBe(1);

  await shop.call("/v1/operators", { name: "lee", password: PASSWORD, role: "viewer" });
  const theirs = await page.context().browser().newPage();
  await theirs.goto(service.url);
  await signIn(theirs, "lee", PASSWORD);
  await theirs.waitForURL("**/projects/shop/");

  await page.goto(`${service.url}/projects/shop/settings/projects`);
  await button(page, "Delete").click();
  await page.getByLabel("Type its name").fill("shop");
  await button(page, "Delete for good").click();
  await page.waitForURL(`${service.url}/settings/projects`);
  expect((await op.get("/v1/projects")).items).toHaveLength(1);
});
