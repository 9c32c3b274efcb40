import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { databaseFile } from "../../src/storage/index.ts";
import { CLI } from "../support/cli.ts";
import { removeFolder, temporaryFolder } from "../support/service.ts";
import { unpackStore } from "./kept-stores.ts";
import { expectOpensWhole } from "./opens-whole.ts";

const MIGRATED = '^insert into "migrations"';
const TURNS_WRITTEN = '^insert into "turns"';
const COMMITTED = "^commit";

function folder() {
  const made = temporaryFolder();
  onTestFinished(() => removeFolder(made));
  return made;
}

/** Unlike the other tests of kept stores, this one runs the service's background work. */
function unpackForService(data: string) {
  const kept = unpackStore("0.1.0", data);
  // Reflection would call the demo's model, on a port that is no longer its own.
  using database = new DatabaseSync(databaseFile(data));
  database.exec("delete from settings where name like 'loop:%'");
  // The store was kept before its last recalls had learnt how their turns ended.
  for (const recall of kept.answers["/v1/agents/support/recalls?limit=5"].items) delete recall.turn;
  return kept;
}

async function serveUntilKilled(data: string, statements: string[]) {
  // The service's threads drop its flags, but not NODE_OPTIONS.
  const NODE_OPTIONS = `--import=${pathToFileURL(join(import.meta.dirname, "kill-after.ts"))}`;
  const child = spawn(process.execPath, [CLI, "serve", "--data", data, "--port", "0", "--grpc-port", "0"], {
    env: { ...process.env, NODE_OPTIONS, KILL_AFTER: JSON.stringify(statements) },
    stdio: ["ignore", "ignore", "inherit"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  expect(await once(child, "exit"), statements.join()).toEqual([null, "SIGKILL"]);
}

/** Read from a copy, so that it is the service that recovers from the kill. */
function migrationsIn(data: string) {
  const copy = folder();
  cpSync(data, copy, { recursive: true });
  using database = new DatabaseSync(databaseFile(copy));
  return database.prepare("select name from migrations").all().length;
}

test("a store of 0.1.0 opens whole after kills in its migration and while its turns are derived again", async () => {
  const data = folder();
  const kept = unpackForService(data);
  const before = migrationsIn(data);

  await serveUntilKilled(data, Array(5).fill(MIGRATED));
  expect(migrationsIn(data)).toBe(before);
  await serveUntilKilled(data, [MIGRATED, COMMITTED]);
  expect(migrationsIn(data)).toBeGreaterThan(before);

  // Nothing is sent, so only deriving again writes turns.
  await serveUntilKilled(data, [TURNS_WRITTEN]);
  await serveUntilKilled(data, [TURNS_WRITTEN, COMMITTED]);
  await expectOpensWhole(data, kept);
});
