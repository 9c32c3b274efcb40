// Where spans are derived. All stores of a process share the two threads.
import { extname } from "node:path";
import { TaskThread } from "../../lib/task-thread.ts";
import type { Packed } from "../../storage/packed.ts";
import { type Output, perform, type Task, type TaskName } from "./tasks.ts";

const WORKER_FILE = new URL(`./worker${extname(import.meta.url)}`, import.meta.url);
/** Less takes a few milliseconds, so a quiet service never starts a thread. */
const IN_PLACE_BYTES = 128 * 1024;
/** A trace past this has a thread to itself, so that it holds up no other, and its memory goes with that thread. */
export const LARGE_TRACE_BYTES = 8 * 1024 * 1024;

const forBatches = new TaskThread(WORKER_FILE, 60_000, { maxYoungGenerationSizeMb: 24 });
const forLargeTraces = new TaskThread(WORKER_FILE, 1000, { maxYoungGenerationSizeMb: 24 });

const sentBytesOf = ({ chunks }: Packed): number =>
  chunks.reduce((sum, chunk) => sum + chunk.size + chunk.piece_bytes, 0);

export async function run<Name extends TaskName>(...task: Task<Name>): Promise<Output<Name>> {
  const bytes = sentBytesOf(task[1] as Packed);
  if (bytes <= IN_PLACE_BYTES) return perform(task);
  const thread = bytes > LARGE_TRACE_BYTES ? forLargeTraces : forBatches;
  return (await thread.run(task)) as Output<Name>;
}
