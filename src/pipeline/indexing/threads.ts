// Where spans are derived. All stores of a process share the two threads.
import { extname } from "node:path";
import { ownsBuffer } from "../../lib/discard.ts";
import { TaskThread } from "../../lib/task-thread.ts";
import type { Packed } from "../../storage/packed.ts";
import { LARGE_TRACE_BYTES, sentBytesOf } from "./last-turn.ts";
import { type Output, perform, type Task, type TaskName } from "./tasks.ts";

const WORKER_FILE = new URL(`./worker${extname(import.meta.url)}`, import.meta.url);
/** Less takes a few milliseconds, so a quiet service never starts a thread. */
const IN_PLACE_BYTES = 128 * 1024;

const forBatches = new TaskThread(WORKER_FILE, 60_000, { maxYoungGenerationSizeMb: 24 });
/** So that a large trace holds up no other, and its memory goes when this thread ends. */
const forLargeTraces = new TaskThread(WORKER_FILE, 10_000, { maxYoungGenerationSizeMb: 24 });

function buffersOf({ blocks, pieces }: Packed): ArrayBuffer[] {
  const bodies = [...blocks.values().map(({ body }) => body), ...pieces.values()];
  return bodies.filter(ownsBuffer).map(({ buffer }) => buffer as ArrayBuffer);
}

/** The packed spans may be handed over to the thread, after which they are empty here. */
export async function run<Name extends TaskName>(...task: Task<Name>): Promise<Output<Name>> {
  const bytes = sentBytesOf(task[1] as Packed);
  if (bytes <= IN_PLACE_BYTES) return perform(task);
  const thread = bytes > LARGE_TRACE_BYTES ? forLargeTraces : forBatches;
  return (await thread.run(task, buffersOf(task[1] as Packed))) as Output<Name>;
}
