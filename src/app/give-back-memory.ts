// V8 collects only while a program allocates, so a service that has gone quiet would keep its closed projects' memory.
import type { Job } from "../lib/jobs.ts";

const CHECK_MS = 2000;
/** Each leaves about 4 MB. */
const LEAST_CLOSED = 8;
/** Collecting stops the event loop for a moment, so it waits until that has little to do. */
const MAX_BUSY_SHARE = 0.2;

/** Node has no other way to ask for a collection that also returns pages to the system. No port is opened. */
async function collectGarbage(): Promise<void> {
  const session = new (await import("node:inspector/promises")).Session();
  session.connect();
  await session.post("HeapProfiler.collectGarbage");
  // Not from inside the answer's own call.
  setImmediate(() => session.disconnect());
}

export function giveBackMemory(closedSoFar: () => number): Job {
  let [collected, seen, loop] = [0, 0, performance.eventLoopUtilization()];
  return {
    task: "give back the memory of closed projects",
    async step() {
      const closed = closedSoFar();
      const isQuiet = closed === seen && performance.eventLoopUtilization(loop).utilization < MAX_BUSY_SHARE;
      [seen, loop] = [closed, performance.eventLoopUtilization()];
      if (isQuiet && closed - collected >= LEAST_CLOSED) {
        collected = closed;
        await collectGarbage();
      }
      return CHECK_MS;
    },
  };
}
