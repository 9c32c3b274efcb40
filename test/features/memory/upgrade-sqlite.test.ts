import { DatabaseSync } from "node:sqlite";
import { expect, onTestFinished, test } from "vitest";
import { databaseFile } from "../../../src/storage/index.ts";
import { unpackStore } from "../../storage/kept-stores.ts";
import { signIn } from "../../support/operator.ts";
import { removeFolder, startTestService, temporaryFolder } from "../../support/service.ts";

test("an upgrade switches reflection off, and keeps draws that withheld memories out of the lift", async () => {
  const data = temporaryFolder();
  const { name, password } = unpackStore("0.1.0", data);
  {
    using old = new DatabaseSync(databaseFile(data));
    expect(old.prepare("select settings from memory_settings").get().settings).toContain('"reflect":true');
    old.exec(`update recalls set memory_ids = '["mem_1"]', at = ${Date.now()}`);
  }
  const service = await startTestService({ data, background: false });
  onTestFinished(() => service.close().then(() => removeFolder(data)));
  const operator = await signIn(service.url, name, password);
  expect(await operator.get("/v1/agents/support/memory-settings")).toMatchObject({ reflect: false, holdout_rate: 0.4 });
  expect((await operator.get("/v1/agents/support/lift")).measures[0]).toMatchObject({ served: null, holdout: null });
});
