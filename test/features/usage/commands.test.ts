import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spanwheel, spanwheelJson } from "../../support/cli.ts";
import { makeKey } from "../../support/operator.ts";
import { otlpJson } from "../../support/spans.ts";
import { limit, start, turnOf } from "./support.ts";

test("quotas are changed one by one, an import stops at one, and usage says so", async () => {
  const service = await start();
  const data = ["--data", service.data];
  await service.send(turnOf(3));
  await limit(service, { rollouts: 5, model_tokens: 9 });
  expect(await spanwheelJson(["quota", "--spans", "3", "--bytes", "5GB", "--rollouts", "none", ...data])).toEqual({
    spans: 3,
    bytes: 5e9,
    rollouts: null,
    model_tokens: 9,
    spans_per_second: null,
  });
  const file = join(service.data, "more.json");
  writeFileSync(file, JSON.stringify(otlpJson(turnOf(2))));
  const [imported, shown, csv, mistyped] = await Promise.all([
    spanwheel(["import", file, ...data]),
    spanwheel(["usage", ...data]),
    spanwheel(["usage", "--csv", "--all-projects", ...data]),
    spanwheel(["quota", "--spans", "many", ...data]),
  ]);
  expect(imported).toMatchObject({ code: 1, stderr: expect.stringContaining("used its quota of 3 spans a day") });
  expect(shown.stdout).toMatch(/Total +3 .*\nDaily quota +3 .*\nWarning: this project has used its quota/);
  expect(csv.stdout).toMatch(/^project,day,spans,bytes,rollouts,model_tokens,refused_exports\ndefault,[\d-]+,3,/);
  expect(mistyped.stderr).toContain("Give a whole number, or none.");
});

test("an import waits out the rate", async () => {
  const service = await start();
  const file = join(service.data, "more.json");
  writeFileSync(file, JSON.stringify(otlpJson(turnOf(2))));
  await limit(service, { spans_per_second: 1 });
  await service.send(turnOf(100));
  const { key } = await makeKey(service.store, { scopes: ["ingest", "manage", "read"] });
  const importing = spanwheel(["import", file, "--url", service.url, "--key", key]);
  await expect.poll(async () => (await service.store.usage.report({})).refused_exports).toBeGreaterThan(0);
  await limit(service, {});
  expect((await importing).code).toBe(0);
  expect((await service.store.usage.report({})).spans).toBe(102);
});
