import { expect, test } from "vitest";
import { turnOf } from "../features/usage/support.ts";
import { makeProject } from "../support/projects.ts";
import { accessibilityFindings, button, link, phoneFindings, rows, serviceWithOperator, shows } from "./support.ts";

const { service, op, signedInAt } = await serviceWithOperator();

test("an owner sees the month's usage, sets a quota that is used up, and downloads the days", async () => {
  await service.send(turnOf(42));
  await (await makeProject(op, "red")).send(turnOf(7));
  const page = await signedInAt("/usage");
  await rows(page).filter({ hasText: "red" }).getByText("7", { exact: true }).waitFor();
  await button(page, "Set quotas").click();
  await page.getByLabel("Spans a day").fill("40");
  await page.getByLabel("Spans a second").fill("500");
  await button(page, "Save").click();
  await shows(page, "This project has used its quota of 40 spans a day");
  expect(await op.get("/v1/quota")).toMatchObject({ spans: 40, bytes: null, spans_per_second: 500 });
  expect([...(await accessibilityFindings(page)), ...(await phoneFindings(page))]).toEqual([]);
  expect(await (await op.request(await link(page, "CSV").first().getAttribute("href"))).text()).toMatch(/\n[\d-]+,42,/);

  await link(page, "Earlier month").click();
  await shows(page, "Nothing was used in this month.");
});
