import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test, vi } from "vitest";
import { serveProcess } from "../../../support/cli.ts";
import { startTestService } from "../../../support/service.ts";
import { CYCLE_LEASE_MS, measuringCycle, skipAhead } from "./support.ts";

/** Both arms on ten tasks, and six attacks. */
const CELLS = 26;

function startWorker(url: string, stallAt = 0) {
  const args = [join(import.meta.dirname, "worker.ts"), url, "main", String(stallAt)];
  const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  const [taken, exited] = [[], once(child, "exit")];
  createInterface(child.stdout).on("line", (line) => taken.push(JSON.parse(line)));
  const kill = () => {
    child.kill("SIGKILL");
    return exited;
  };
  onTestFinished(kill);
  return { taken, kill };
}

test("killing a worker and then the service mid-campaign loses and doubles no result", async () => {
  const idle = await startTestService({ background: false });
  const { store, data, close } = idle;
  onTestFinished(close);
  const { id } = await measuringCycle(idle, "main");
  let service = await serveProcess(data);
  onTestFinished(() => service.stop());

  const doomed = startWorker(service.url, 4);
  await expect.poll(() => doomed.taken).toHaveLength(4);
  await doomed.kill();
  const heir = startWorker(service.url);
  const lost = { cell: doomed.taken[3].cell, attempt: 2 };
  await expect.poll(() => heir.taken, { interval: 5 }).toContainEqual(lost);

  await service.stop("SIGKILL");
  expect((await store.cycles.get(id)).ending).toBeNull();
  // Spares the test the wait for the dead process's lease to expire.
  skipAhead(CYCLE_LEASE_MS + 1);
  await store.cycles.hold({ id, holder: "test" });
  await store.cycles.letGo({ id, holder: "test" });
  vi.useRealTimers();
  service = await serveProcess(data, ["--port", new URL(service.url).port]);

  await expect.poll(async () => (await store.cycles.get(id)).ending, { timeout: 90_000 }).not.toBeNull();
  const { ending, arms } = await service.get(`/v1/cycles/${id}`);
  expect(ending.result).toMatchObject({ report: { verdict: "pass" }, holdout: { attempt: 1 } });
  expect([arms.baseline, arms.candidate].map(({ cells }) => cells.map(({ score }) => score))).toEqual([
    Array(10).fill(0),
    Array(10).fill(1),
  ]);
  const finished = [...doomed.taken.slice(0, 3), ...heir.taken].map(({ cell }) => cell);
  expect([finished.length, new Set(finished).size]).toEqual([CELLS, CELLS]);
}, 120_000);
