import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { zstdDecompressSync } from "node:zlib";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { openStore } from "../../../src/app/index.ts";
import { mineTasks } from "../../../src/features/tasks/index.ts";
import { databaseFile } from "../../../src/storage/index.ts";
import { removeFolder, temporaryFolder } from "../../support/service.ts";
import { turn } from "../feedback/turns.ts";
import { agentOn } from "../memory/support.ts";
import { erase, ingest, record, settle } from "./support.ts";

let data: string;
beforeEach(() => {
  data = temporaryFolder();
});
afterEach(() => removeFolder(data));

describe("the files of a store that is still open", () => {
  const TURNS = 300;
  /** Letters that occur nowhere else. The search index shares the start of a word with its neighbour, so ends are sought. */
  const word = (seed: unknown) =>
    hash("sha256", String(seed))
      .slice(0, 24)
      .replace(/\d/g, (digit) => "ghijklmnop"[Number(digit)]);
  // Copied by another process, since closing a file here would drop this process's locks on it.
  const bytes = () =>
    execFileSync(
      "cat",
      readdirSync(data).map((file) => join(data, file)),
      { maxBuffer: 2 ** 30 },
    );
  const blocks = () => {
    using database = new DatabaseSync(databaseFile(data), { readOnly: true });
    return database
      .prepare("select body from span_blocks")
      .all()
      .map(({ body }) => Buffer.from(body as Uint8Array));
  };

  test("hold no byte of an erased user's words, ids or compressed spans", async () => {
    const store = await openStore({ data });
    try {
      const isTheirs = (index: number) => word(index).charCodeAt(0) % 3 === 0;
      const turns = Array.from({ length: TURNS }, (_, index) => {
        const [input, error, conversation, comment] = ["in", "error", "talk", "comment"].map((part) =>
          word(part + index),
        );
        const user = word(isTheirs(index) ? "ann" : "bob");
        const made = turn("a", {
          user,
          conversation,
          input,
          output: "so ".repeat(index % 70),
          tool: { error },
          start: (index * 7919) % 100_000,
        });
        const memory = word(`memory${index}`);
        return {
          ...made,
          user,
          comment,
          memory,
          words: [memory, input, error, conversation, comment, user, made.traceId],
        };
      });
      for (let start = 0; start < TURNS; start += 50) {
        const batch = turns.slice(start, start + 50);
        // In two parts, so that each turn is derived twice and leaves a first version behind.
        for (const part of [1, 0])
          await ingest(
            store,
            batch.map(({ spans }) => spans[part]),
          );
        await settle(store);
      }
      for (const { id, comment } of turns.slice(0, TURNS / 6)) {
        await store.feedback.add({
          id: word(id),
          agent: null,
          target: { type: "trajectory_id", id },
          source: "user",
          comment,
          correction: null,
          score: 0,
          given_at: new Date().toISOString(),
        } as never);
      }
      await mineTasks(store, "a");
      await agentOn(store, "a").configure();
      for (const { user, memory } of turns.slice(0, TURNS / 6))
        await agentOn(store, "a").remember(`sms:${user}`, memory);
      const endsOf = (theirs: boolean) => [
        ...new Set(
          turns
            .filter((_, index) => isTheirs(index) === theirs)
            .flatMap(({ words }) => words.map((text) => text.slice(-16))),
        ),
      ];
      const [filesBefore, blocksBefore] = [bytes(), blocks()];
      const present = (ends: string[]) => ends.filter((end) => filesBefore.includes(end));
      const [theirs, others] = [present(endsOf(true)), present(endsOf(false))];
      expect(theirs.length).toBeGreaterThan(TURNS);

      await erase(store, { type: "user", id: word("ann") });
      const files = bytes();
      const kept = new Set(blocks().map((body) => body.toString("hex")));
      const erasedBlocks = blocksBefore
        .filter((body) => !kept.has(body.toString("hex")))
        .map((body) => body.subarray(-24));
      expect(erasedBlocks.filter((end) => filesBefore.includes(end)).length).toBeGreaterThan(TURNS / 50);
      expect([...theirs, ...erasedBlocks].filter((end) => files.includes(end))).toEqual([]);
      const inflated = Buffer.concat(blocks().map((body) => zstdDecompressSync(body)));
      expect(endsOf(true).filter((end) => inflated.includes(end))).toEqual([]);
      expect(inflated.includes(word("bob"))).toBe(true);
      expect(others.filter((end) => !files.includes(end))).toEqual([]);

      // So small a share of the search index does not set off a merge by itself.
      const lone = turns.findLastIndex((_, index) => !isTheirs(index));
      await erase(store, { type: "trace", id: turns[lone].traceId });
      const sought = word(`in${lone}`).slice(-16);
      expect([files.includes(sought), bytes().includes(sought)]).toEqual([true, false]);
    } finally {
      await store.close();
    }
  });

  test("hold no copy that SQLite left in the unused part of a page, unless rewriting is declined", async () => {
    await (await openStore({ data })).close();
    const database = new DatabaseSync(databaseFile(data));
    const { end } = database
      .prepare("select rootpage * page_size as end from sqlite_schema, pragma_page_size where name = 'rules'")
      .get();
    database.close();
    // It takes thousands of turns for SQLite to do this by itself.
    const file = readFileSync(databaseFile(data));
    file.write(word(1), Number(end) - 1000);
    writeFileSync(databaseFile(data), file);

    const store = await openStore({ data });
    try {
      for (const rewrite of [false, undefined]) {
        const { files_rewritten } = await store.erasure.erase({ type: "user", id: "ann" }, "test", {
          rewriteFiles: rewrite,
        });
        expect([files_rewritten, bytes().includes(word(1))]).toEqual(rewrite === false ? [false, true] : [true, false]);
      }
    } finally {
      await store.close();
    }
  });

  test("hold no such copy in a store of over 256 MiB, which takes spans meanwhile and stays sound", async () => {
    await (await openStore({ data })).close();
    const database = new DatabaseSync(databaseFile(data));
    database.exec(`pragma synchronous = off; pragma secure_delete = on;
      with recursive n(i) as (select 1 union all select i + 1 from n where i < 260)
      insert into span_blocks (parts, format, body) select 1, 1, randomblob(1024 * 1024) from n; begin`);
    // Rows that come in no order are moved from page to page, and SQLite leaves the copies by itself.
    const add = database.prepare("insert into settings values (?, ?)");
    for (let index = 0; index < 20_000; index++) add.run(word(index) + (index % 2 ? "-erased-" : "-stays-"), "1");
    database.exec("commit; delete from settings where name like '%-erased-'");
    database.close();
    expect(bytes().includes("-erased-")).toBe(true);

    const store = await openStore({ data });
    try {
      let [isErasing, sent] = [true, 0];
      const erasing = erase(store, { type: "user", id: "ann" }).finally(() => {
        isErasing = false;
      });
      for (; isErasing; sent++) {
        await record(store, turn("a", { user: "bob" }));
        for (let more = 0; more < 5; more++) await store.settings.set(word([sent, more]), 1);
      }
      expect(await erasing).toMatchObject({ files_rewritten: true });
      expect(bytes().includes("-erased-")).toBe(false);
      expect(await store.stats.totals(["turn"], {})).toMatchObject([{ count: sent }]);
      using check = new DatabaseSync(databaseFile(data), { readOnly: true });
      expect(check.prepare("pragma integrity_check").get()).toEqual({ integrity_check: "ok" });
      expect(check.prepare("select name from settings where name like '%-stays-'").all()).toHaveLength(10_000);
    } finally {
      await store.close();
    }
  }, 120_000);

  test("erasure says so when a reader keeps the old pages in the log", async () => {
    const store = await openStore({ data });
    try {
      await record(store, turn("a", { user: "ann", input: word(1) }));
      using reader = new DatabaseSync(databaseFile(data), { readOnly: true });
      reader.exec("begin; select count(*) from turns");
      await expect(erase(store, { type: "user", id: "ann" })).rejects.toThrow(/keeps deleted data in the log/);
      reader.exec("commit");
      await erase(store, { type: "user", id: "ann" });
      expect(bytes().includes(word(1))).toBe(false);
    } finally {
      await store.close();
    }
  });
});
