import { DatabaseSync } from "node:sqlite";
import { expect, onTestFinished, test } from "vitest";
import { databaseFile } from "../../../src/storage/index.ts";
import { unpackStore } from "../../storage/kept-stores.ts";
import { signIn } from "../../support/operator.ts";
import { removeFolder, startTestService, temporaryFolder } from "../../support/service.ts";
import { agentOn, work } from "./support.ts";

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

test("a correction that was waiting in a 0.1.0 store becomes a lesson, and a finished one does not", async () => {
  const data = temporaryFolder();
  unpackStore("0.1.0", data);
  {
    using old = new DatabaseSync(databaseFile(data));
    const [waiting, finished] = old
      .prepare("select id from feedback where id not in (select id from lesson_evidence) order by key")
      .all();
    for (const [{ id }, correction, dueAt] of [
      [waiting, "Quote the parcel's code", 1],
      [finished, "Never mention pigeons", null],
    ]) {
      old.prepare("update feedback set detail = json_set(detail, '$.correction', ?) where id = ?").run(correction, id);
      old.prepare("insert or replace into reflections values (?, 1, 2, ?)").run(id, dueAt);
    }
  }
  const service = await startTestService({ data, background: false });
  onTestFinished(() => service.close().then(() => removeFolder(data)));
  await work(service.store);
  const proposed = (await agentOn(service.store, "support").lessons("proposed")).map(({ content }) => content);
  expect(proposed).toContain("Quote the parcel's code");
  expect(proposed).not.toContain("Never mention pigeons");
});
