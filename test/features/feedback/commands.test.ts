import { expect, onTestFinished, test } from "vitest";
import { spanwheelJson } from "../../support/cli.ts";
import { makeKey } from "../../support/operator.ts";
import { startTestService } from "../../support/service.ts";

test("feedback is given to a running service, listed and withdrawn, in the key's name", async () => {
  const service = await startTestService({ background: false });
  onTestFinished(() => service.close());
  const { id, key } = await makeKey(service.store, { scopes: ["agent", "read", "manage"], agent: "a" });
  const feedback = (...args: string[]) => spanwheelJson(["feedback", ...args, "--url", service.url, "--key", key]);

  const given = await feedback("--run", "r", "--score", "0.5");
  expect(given).toMatchObject({ agent: "a", target: { type: "run_id", id: "r" }, score: 0.5, given_by: `key:${id}` });
  expect((await feedback("list")).items).toEqual([given]);
  await feedback("remove", given.id);
  expect(await service.store.feedback.get(given.id)).toBeUndefined();
});
