import { setTimeout as sleep } from "node:timers/promises";
import { seededRandom } from "../../src/lib/random.ts";
import { listedTurns } from "../ingest.ts";
import { pick } from "../random.ts";
import { secondsOf } from "../send.ts";
import { BenchService, flagsFor } from "../service.ts";
import type { Row } from "../table.ts";
import { check } from "./check.ts";
import { Load } from "./load.ts";

const MOMENTS = ["under load", "under load", "while starting", "just after starting", "while catching up"] as const;
/** Counted rather than timed, so that a slow machine tries as much as a fast one. */
const MOST_REQUESTS = 40;
/** A kill comes up to this long after its moment. */
const WITHIN_MS = 100;

/** Kills the service again and again under load, and starts it on the same data. */
export async function tryKills(kills: number, seed: number, databaseUrl?: string): Promise<Row[]> {
  const random = seededRandom(seed);
  await using service = await BenchService.start(flagsFor(databaseUrl));
  if ((await listedTurns(service, "limit=1")).length > 0) throw new Error("the database is not empty");
  await service.stop();
  let startMs = 1000 * (await secondsOf(() => service.launch()));
  await service.stop();

  await using load = new Load(service, seed);
  const moments: string[] = [];
  while (moments.length < kills) {
    const [moment, share, laterShare] = [pick(random, MOMENTS), random(), random()];
    const starting = secondsOf(() => service.launch());
    if (moment === "while starting") {
      // The first part of a start only loads modules.
      await Promise.race([starting, sleep(Math.sqrt(share) * startMs)]);
    } else {
      startMs = 1000 * (await starting);
      if (moment !== "just after starting") await load.more("taken", Math.ceil(share * MOST_REQUESTS));
      if (moment === "while catching up") await load.pause();
      await sleep(laterShare * WITHIN_MS);
    }
    await service.stop("SIGKILL");
    await starting;
    load.resume();
    if (moments.push(moment) % 20 === 0) console.error(`${moments.length} kills, ${load.counts.taken} requests taken`);
  }
  await service.launch();
  await load.pause();
  const when = [...Map.groupBy(moments, String)].map(([moment, { length }]) => `${length} ${moment}`).join(", ");
  return [await check(`${kills} kills (${when}) that cut ${load.counts.cut} requests`, service, load.ledger)];
}
