import { expect, test } from "vitest";
import { record, turn } from "../features/feedback/turns.ts";
import {
  accessibilityFindings,
  button,
  confirm,
  link,
  phoneFindings,
  rows,
  serviceWithOperator,
  shows,
} from "./support.ts";

const { service, op, signedInAt } = await serviceWithOperator();

test("an operator adds a question and a threshold, and is told what is wrong with either", async () => {
  await record(service, turn("shop"));
  const page = await signedInAt("/settings/questions");
  await shows(page, "Questions need a judge");
  await button(page, "Add a question").click();
  await page.getByLabel("Name", { exact: true }).fill("Bad name");
  await page.getByLabel("Question", { exact: true }).fill("Did the agent promise a <b>refund</b> that policy forbids?");
  await page.getByLabel("Percent of turns").fill("25");
  await button(page, "Save").click();
  await shows(page, "small letters, digits or dashes");
  await page.getByLabel("Name", { exact: true }).fill("refund");
  await button(page, "Save").click();
  await rows(page).getByText("<b>refund</b>").waitFor();
  expect(await op.get("/v1/agents/shop/questions")).toMatchObject({ items: [{ name: "refund" }], sample_rate: 0.25 });
  expect([...(await accessibilityFindings(page)), ...(await phoneFindings(page))]).toEqual([]);

  await link(page, "Webhook").click();
  await button(page, "Add a threshold").click();
  await page.getByLabel("Measure").selectOption("failure_rate");
  await page.getByLabel("Limit").fill("5");
  await page.getByLabel("Of the agent").selectOption("shop");
  await button(page, "Add a filter").click();
  await page.getByLabel("Filter", { exact: true }).fill("attr.tenant");
  await page.getByLabel("Value", { exact: true }).fill("acme");
  await button(page, "Add").click();
  await shows(page, "such as 0.05 for 5%");
  expect(await accessibilityFindings(page, "dialog")).toEqual([]);
  await page.getByLabel("Limit").fill("0.05");
  await button(page, "Add").click();
  await shows(page, "Share of failed turns above 5% in 60 min");
  expect((await op.get("/v1/webhook/thresholds")).items).toMatchObject([
    { filter: { agent: "shop", "attr.tenant": "acme" } },
  ]);
  expect(await phoneFindings(page)).toEqual([]);
  await confirm(page, "Remove");
  await expect.poll(() => rows(page).count()).toBe(0);
});
