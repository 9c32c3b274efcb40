import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { CLI, serveProcess, spanwheelJson } from "../../support/cli.ts";
import { freePort } from "../../support/ports.ts";
import { removeFolder, temporaryFolder } from "../../support/service.ts";

function folder() {
  const data = temporaryFolder();
  onTestFinished(() => removeFolder(data));
  return data;
}

function start(flags: string[], wrapper: string[] = []) {
  const [program, ...args] = [...wrapper, process.execPath, CLI, "serve", "--port", "0", "--grpc-port", "0", ...flags];
  const child = spawn(program, args);
  onTestFinished(() => void child.kill("SIGKILL"));
  const ended = Promise.all([once(child, "exit"), text(child.stdout), text(child.stderr)]);
  return { child, ended: ended.then(([[code, signal], stdout, stderr]) => ({ code, signal, stdout, stderr })) };
}

const failure = (cause: RegExp) => ({ code: 1, stdout: "", stderr: expect.stringMatching(cause) });

/** Accepts connections and never answers. */
async function silentDatabase() {
  const server = createServer((socket) => socket.resume().on("error", () => {}));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { server, flags: ["--database-url", `postgres://user:hunter2@127.0.0.1:${server.address().port}/db`] };
}

// A limit on the size of the process's files fails its writes as a full disk does. Each size fails at another step.
test.runIf(process.platform === "linux").each([
  ["a new store", 0, false],
  ["a store's first write", 32_768, true],
])("a full disk ends a start at %s, with the cause", async (_, bytes, isUsed) => {
  const data = folder();
  if (isUsed) {
    // Killed, it leaves its log in place, already longer than the limit.
    await (await serveProcess(data)).stop("SIGKILL");
  }
  const { ended } = start(["--data", data], ["prlimit", `--fsize=${bytes}`]);
  expect(await ended).toMatchObject(failure(/^spanwheel: cannot use .*disk.* full/));
});

test("a folder that cannot be made, or holds no store, ends the start with the cause", async () => {
  const data = folder();
  writeFileSync(join(data, "spanwheel.db"), "not a database, though long enough to have a header".repeat(9));
  expect(await start(["--data", data]).ended).toMatchObject(failure(/not a database/));
  expect(await start(["--data", join(data, "spanwheel.db/below")]).ended).toMatchObject(failure(/not a directory/));
});

test("a database that refuses or never answers ends the start, and its password is not shown", async () => {
  const closed = start(["--database-url", `postgres://user:hunter2@127.0.0.1:${await freePort()}/db`]);
  const silent = start((await silentDatabase()).flags);
  const endings = await Promise.all([closed.ended, silent.ended]);
  expect(endings).toMatchObject([failure(/ECONNREFUSED/), failure(/cannot use postgres:.*timeout/)]);
  expect(JSON.stringify(endings)).not.toContain("hunter2");
});

test("SIGTERM ends a start that waits for its database", async () => {
  const { server, flags } = await silentDatabase();
  const { child, ended } = start(flags);
  await once(server, "connection");
  child.kill("SIGTERM");
  expect(await ended).toMatchObject({ signal: "SIGTERM", stderr: "" });
});

test("SIGTERM ends a service whose HTTP and gRPC clients have stalled, and leaves its store whole", async () => {
  const [data, grpcPort] = [folder(), await freePort()];
  const service = await serveProcess(data, ["--grpc-port", String(grpcPort), "--log-level", "silent"]);
  onTestFinished(() => service.stop("SIGKILL"));
  const [upload, call] = [Number(new URL(service.url).port), grpcPort].map((port) =>
    connect({ port, host: "127.0.0.1", allowHalfOpen: true }).on("error", () => {}),
  );
  onTestFinished(() => [upload, call].forEach((socket) => void socket.destroy()));
  const head = "host: localhost\r\ncontent-type: application/json\r\ncontent-length: 99\r\nexpect: 100-continue";
  upload.write(`POST /v1/traces HTTP/1.1\r\n${head}\r\n\r\n`);
  await Promise.all([once(upload, "data"), once(call, "data")]);
  expect(await service.stop()).toBe(0);
  expect(await spanwheelJson(["audit", "--data", data])).toEqual({ items: [] });
});
