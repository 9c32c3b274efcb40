// On PostgreSQL each store is first moved there with `spanwheel migrate`.
import { onTestFinished, test } from "vitest";
import { spanwheelJson } from "../support/cli.ts";
import { flagsOf, locationOf } from "../support/location.ts";
import { removeFolder, temporaryFolder } from "../support/service.ts";
import { keptVersions, unpackStore } from "./kept-stores.ts";
import { expectOpensWhole } from "./opens-whole.ts";

test.each(keptVersions())("a store that version %s wrote opens whole, and takes more", async (version) => {
  const data = temporaryFolder();
  onTestFinished(() => removeFolder(data));
  const kept = unpackStore(version, data);
  const location = locationOf(data);
  if (location.databaseUrl) await spanwheelJson(["migrate", "--data", data, ...flagsOf(location)]);
  await expectOpensWhole(data, kept);
});
