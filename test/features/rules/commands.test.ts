import { expect, onTestFinished, test } from "vitest";
import { spanwheel, spanwheelJson } from "../../support/cli.ts";
import { startTestService } from "../../support/service.ts";

test("a rule takes the flags of one type, and no others", async () => {
  const service = await startTestService();
  onTestFinished(service.close);
  const add = ["rule", "add", "sh", "--url", service.url, "--exit-codes", "1,2"];
  const mixed = await spanwheel([...add, "--returned"]);
  expect([mixed.code, mixed.stderr]).toEqual([1, expect.stringContaining("cannot be used with")]);
  const rule = await spanwheelJson([...add, "--command", "grep"]);
  expect(rule).toMatchObject({ type: "exit_codes", codes: [1, 2], command: "grep" });
  expect((await service.get("/v1/rules")).items).toEqual([rule]);
});
