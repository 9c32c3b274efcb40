import { expect, onTestFinished, test } from "vitest";
import { spanwheel, spanwheelJson } from "../../support/cli.ts";
import { startTestService } from "../../support/service.ts";
import { webhookReceiver } from "./receiver.ts";

test("the command sets and tests the webhook, and adds, shows and removes a threshold", async () => {
  const [service, receiver] = [await startTestService({ background: false }), await webhookReceiver()];
  onTestFinished(() => service.close());
  const alerts = (words: string) => ["alerts", ...words.split(" "), "--data", service.data];
  expect(await spanwheelJson(alerts(`set ${receiver.url} --events new_finding`))).toMatchObject({
    events: ["new_finding"],
  });
  expect([(await spanwheel(alerts("test"))).stdout, receiver.received.length]).toEqual(["It arrived: HTTP 200\n", 1]);
  const { id } = await spanwheelJson(alerts("add cost_usd --above 20 --window 1440 --agent shop --attr tenant=acme"));
  expect((await spanwheel(alerts("show"))).stdout).toMatch(
    /:\d+\/…\n[\s\S]*cost above \$20.00 in 1440 min +agent=shop, attr.tenant=acme/,
  );
  expect(await spanwheelJson(alerts(`remove ${id}`))).toEqual({ id });
  expect(await spanwheel(alerts(`remove ${id}`))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no such threshold"),
  });
});
