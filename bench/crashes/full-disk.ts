import { setTimeout as sleep } from "node:timers/promises";
import { seededRandom } from "../../src/lib/random.ts";
import { BenchService } from "../service.ts";
import type { Row } from "../table.ts";
import { check } from "./check.ts";
import { Load } from "./load.ts";
import { smallDisk } from "./small-disk.ts";

const ROUNDS = 6;
const REQUESTS_BETWEEN = 50;
const MOST_ROOM_BYTES = 256 * 1024;
const LONGEST_FULL_MS = 2000;

/** Fills the service's disk under load until it refuses, and frees it. Every third time it is killed while full. */
export async function tryFullDisk(seed: number): Promise<Row[]> {
  const random = seededRandom(seed);
  using disk = smallDisk();
  // It would log every failed write.
  await using service = await BenchService.start(["--data", disk.folder, "--log-level", "silent"]);
  await using load = new Load(service, seed);
  await load.more("taken", REQUESTS_BETWEEN);
  for (let round = 1; round <= ROUNDS; round++) {
    disk.fill(service, Math.ceil(random() * MOST_ROOM_BYTES));
    await load.more("refused", 1);
    await sleep(random() * LONGEST_FULL_MS);
    if (round % 3 === 2) await service.stop("SIGKILL");
    disk.free(service);
    if (!service.isListening) await service.launch();
    await load.more("taken", REQUESTS_BETWEEN);
  }
  await load.pause();
  return [await check(`${disk.kind} ${ROUNDS} times, with ${load.counts.refused} refusals`, service, load.ledger)];
}
