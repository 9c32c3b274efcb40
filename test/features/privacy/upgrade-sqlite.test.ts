import { DatabaseSync } from "node:sqlite";
import { expect, onTestFinished, test } from "vitest";
import { openStore } from "../../../src/app/index.ts";
import { databaseFile } from "../../../src/storage/index.ts";
import { unpackStore } from "../../storage/kept-stores.ts";
import { removeFolder, temporaryFolder } from "../../support/service.ts";

test("a policy of 0.1.0 masks secrets, unless an operator had turned that off", async () => {
  const data = temporaryFolder();
  unpackStore("0.1.0", data);
  const histories = { untouched: [false], on: [true], off: [true, false], renewed: [true, "removed", false] };
  const database = new DatabaseSync(databaseFile(data));
  const log = database.prepare("insert into audit (at, actor, action, agent, details) values (0, 'cli:a', ?, ?, ?)");
  for (const [agent, history] of Object.entries(histories)) {
    for (const mask_secrets of history) {
      log.run(mask_secrets === "removed" ? "content.remove" : "content.set", agent, JSON.stringify({ mask_secrets }));
    }
    const settings = JSON.stringify({ content: "drop", mask_secrets: history.at(-1), services: [] });
    database.prepare("insert into content_policies values (?, ?)").run(agent, settings);
  }
  database.close();

  const store = await openStore({ data });
  onTestFinished(() => store.close().then(() => removeFolder(data)));
  const masks = Object.fromEntries((await store.policies.list()).map((policy) => [policy.agent, policy.mask_secrets]));
  expect(masks).toMatchObject({ untouched: true, on: true, off: false, renewed: true });
});
