import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { serveProcess, spanwheel, spanwheelJson } from "../support/cli.ts";
import { databaseFor } from "../support/location.ts";
import { freePort } from "../support/ports.ts";
import { account } from "../support/postgres.ts";
import { clientOf, removeFolder, temporaryFolder } from "../support/service.ts";
import { OK, otlpJson, trace } from "../support/spans.ts";

async function queryOnce(url: string, text: string) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

/** A real PgBouncer before a new database. Its role is not named like our schema, which would be found unasked. */
async function startPgBouncer(mode: string, serverPort?: number) {
  const folder = temporaryFolder();
  const direct = new URL(databaseFor(folder));
  const [port, role] = [await freePort(), direct.pathname.slice(1)];
  await queryOnce(direct.href, `create role ${role} login; grant create on database ${role} to ${role}`);
  const settings = `[databases]
pooled = host=127.0.0.1 port=${serverPort ?? direct.port} dbname=${role} user=${role}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = any
pool_mode = ${mode}
server_round_robin = 1
default_pool_size = ${mode === "session" ? 40 : 4}
`;
  chmodSync(folder, 0o755);
  writeFileSync(join(folder, "pgbouncer.ini"), settings);
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  const child = spawn("pgbouncer", [join(folder, "pgbouncer.ini")], { ...account(), env, cwd: folder });
  const exited = once(child, "exit");
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited.finally(() => removeFolder(folder));
  });
  await new Promise((resolve, reject) => {
    createInterface(child.stderr).on("line", (line) => line.includes("process up") && resolve(undefined));
    exited.then(() => reject(new Error("PgBouncer stopped")), reject);
  });
  return { databaseUrl: `postgres://any@127.0.0.1:${port}/pooled`, folder, child };
}

const turn = () => {
  const { agent, tool } = trace();
  return [agent(1, null), tool(2, 1, "t", {}, { status: OK })];
};
const serve = (databaseUrl: string) =>
  spanwheel(["serve", "--port", "0", "--grpc-port", "0", "--database-url", databaseUrl]);

test.each(["transaction", "session"])("two replicas start, store and back up through %s mode", async (mode) => {
  const { databaseUrl, folder } = await startPgBouncer(mode);
  const replicas = await Promise.all([serveProcess({ databaseUrl }), serveProcess({ databaseUrl })]);
  onTestFinished(() => Promise.all(replicas.map((replica) => replica.stop("SIGKILL"))));
  await Promise.all(Array.from({ length: 40 }, (_, index) => replicas[index % 2].send(turn())));
  expect((await replicas[0].get("/v1/stats/tools")).items).toMatchObject([{ calls: 40 }]);
  expect(await replicas[1].trajectories()).toHaveLength(40);
  await spanwheelJson(["project", "create", "shop", "--database-url", databaseUrl]);
  const keyFor = ["key", "create", "--project", "shop", "--scope", "ingest,read", "--database-url", databaseUrl];
  const shop = clientOf(replicas[0].url, (await spanwheelJson(keyFor)).key);
  await shop.send(turn());
  await expect.poll(() => shop.trajectories()).toHaveLength(1);
  expect(await Promise.all(replicas.map((replica) => replica.stop()))).toEqual([0, 0]);
  await spanwheelJson(["backup", join(folder, "backup.db"), "--database-url", databaseUrl]);
  // The pool's next client finds its session as it expects it.
  expect(await queryOnce(databaseUrl, "show search_path")).toEqual([{ search_path: '"$user", public' }]);
});

test("statement mode is refused by name", async () => {
  const { databaseUrl } = await startPgBouncer("statement");
  expect(await serve(databaseUrl)).toMatchObject({ code: 1, stderr: expect.stringMatching(/PgBouncer.*pool_mode/) });
});

test("a PgBouncer whose database is away ends the start", async () => {
  const { databaseUrl } = await startPgBouncer("transaction", await freePort());
  expect(await serve(databaseUrl)).toMatchObject({ code: 1, stderr: expect.stringContaining("cannot use postgres:") });
});

test("SIGTERM ends a service whose database hangs", async () => {
  const { databaseUrl, child } = await startPgBouncer("session");
  const service = await serveProcess({ databaseUrl }, ["--log-level", "silent"]);
  onTestFinished(() => service.stop("SIGKILL"));
  await service.send(turn());
  child.kill("SIGSTOP");
  const init = { method: "POST", headers: { "content-type": "application/json" }, signal: AbortSignal.timeout(1000) };
  await expect(service.request("/v1/traces", { ...init, body: JSON.stringify(otlpJson(turn())) })).rejects.toThrow();
  // No exit code: the signal itself ended it.
  expect(await service.stop()).toBeNull();
});
