// On PostgreSQL each store is first moved there with `spanwheel migrate`.
import { expect, onTestFinished, test } from "vitest";
import { spanwheelJson } from "../support/cli.ts";
import { flagsOf, locationOf } from "../support/location.ts";
import { signIn } from "../support/operator.ts";
import { clientOf, removeFolder, startTestService, temporaryFolder } from "../support/service.ts";
import { OK, trace } from "../support/spans.ts";
import { keptVersions, unpackStore } from "./kept-stores.ts";

test.each(keptVersions())("a store that version %s wrote opens whole, and takes more", async (version) => {
  const data = temporaryFolder();
  const { name, password, key, answers } = unpackStore(version, data);
  const location = locationOf(data);
  if (location.databaseUrl) await spanwheelJson(["migrate", "--data", data, ...flagsOf(location)]);
  const service = await startTestService({ data, background: false, requireKeys: true });
  onTestFinished(() => service.close().then(() => removeFolder(data)));
  await service.settled();

  const operator = await signIn(service.url, name, password);
  const close = (value) => (typeof value === "number" && !Number.isInteger(value) ? expect.closeTo(value, 6) : value);
  for (const [path, answer] of Object.entries(answers)) {
    // A later version may add fields. Sums differ in their last digits with the order of addition.
    // In a kind of error, 0.1.0 wrote <n> for a number.
    const expected = JSON.parse(JSON.stringify(answer).replace(/#?<n>/g, "…"), (_, value) => close(value));
    expect(await operator.get(path), path).toMatchObject(expected);
  }

  const { agent, tool, traceId } = trace();
  const sender = clientOf(service.url, key);
  await sender.send([agent(1, null), tool(2, 1, "t", {}, { status: OK })]);
  expect(await sender.trajectories(`trace_id=${traceId}`)).toHaveLength(1);
  await operator.call("/v1/rules", { type: "returned", tool: "t" });
});
