import type { Log } from "../../../lib/log.ts";
import { repeat } from "../../../lib/repeat.ts";
import { hashOf } from "../../../model/hash.ts";
import { knownAgents } from "../../releases/index.ts";
import { mineTasks } from "../../tasks/index.ts";
import type { Cycle, CycleStores } from "./cycle.ts";
import { runCycle } from "./run.ts";
import { readLoopSettings } from "./settings.ts";
import { openCycle, planCycle } from "./start.ts";

const MINUTE = 60_000;
const RESUME_POLL_MS = 1000;
/** Each saturated cycle in a row doubles the interval, up to sixteen times. */
const MAX_DOUBLINGS = 4;
const CYCLES_COMPARED = 20;

export interface Schedule {
  /** When a cycle is next considered; null without an interval, or while one is open. */
  next_at: string | null;
  /** When one was last due and left out for want of new evidence. */
  skipped_at: string | null;
}

const skippedName = (agent: string): string => `loop.skipped:${agent}`;
const timeOf = (iso: string | null | undefined): number => (iso ? Date.parse(iso) : Number.NEGATIVE_INFINITY);

export async function scheduleOf(stores: CycleStores, agent: string): Promise<Schedule> {
  const { interval_minutes, cooldown_minutes } = await readLoopSettings(stores.settings, agent);
  const skipped_at = (await stores.settings.get<string>(skippedName(agent))) ?? null;
  const recent = await stores.cycles.list(agent, MAX_DOUBLINGS);
  const [last] = recent;
  if (interval_minutes === null || last?.ending === null) return { next_at: null, skipped_at };
  const unsaturated = recent.findIndex(({ ending }) => ending?.status !== "saturated");
  const interval = interval_minutes * MINUTE * 2 ** (unsaturated < 0 ? recent.length : unsaturated);
  const { moved_at } = await stores.releases.pointer(agent);
  const afterInterval = Math.max(timeOf(last?.started_at), timeOf(skipped_at)) + interval;
  const afterCooldown = Math.max(timeOf(last?.ended_at), timeOf(moved_at)) + cooldown_minutes * MINUTE;
  return { next_at: new Date(Math.max(afterInterval, afterCooldown, Date.now())).toISOString(), skipped_at };
}

/** A cycle that broke down has not used its evidence. */
const hasLearnt = ({ ending }: Cycle): boolean => !["failed", "not_scored"].includes(ending?.status ?? "");

/** Opens a cycle if one is due and there is something new to learn from. */
export async function openIfDue(stores: CycleStores, agent: string): Promise<Cycle | undefined> {
  // Read before the schedule, so that a cycle which another replica runs meanwhile keeps this one from opening.
  const earlier = await stores.cycles.list(agent, CYCLES_COMPARED);
  const { next_at } = await scheduleOf(stores, agent);
  if (next_at === null || Date.parse(next_at) > Date.now()) return undefined;
  await mineTasks(stores, agent);
  const plan = await planCycle(stores, agent);
  const evidence = hashOf(plan);
  const isKnown = earlier.some((cycle) => cycle.evidence === evidence && hasLearnt(cycle));
  if (!isKnown) return openCycle(stores, agent, plan, "service:schedule", { after: earlier[0]?.id ?? null });
  await stores.settings.set(skippedName(agent), new Date().toISOString());
  return undefined;
}

/** Opens cycles that are due, and runs every open cycle that nobody holds: new ones, and those whose process died. */
export async function runCycles(stores: CycleStores, log: Log, signal: AbortSignal): Promise<void> {
  const running = new Map<string, Promise<unknown>>();
  const onFailure = (error: unknown): void => log.error({ err: error }, "could not run improvement cycles; retrying");
  const resume = async (): Promise<number> => {
    for (const cycle of await stores.cycles.unlocked()) {
      if (running.has(cycle.id)) continue;
      running.set(
        cycle.id,
        runCycle(stores, cycle, { signal })
          .catch(onFailure)
          .finally(() => running.delete(cycle.id)),
      );
    }
    return RESUME_POLL_MS;
  };
  const schedule = async (): Promise<number> => {
    for (const agent of await knownAgents(stores)) await openIfDue(stores, agent).catch(onFailure);
    return MINUTE;
  };
  await Promise.all([
    repeat(resume, { signal, retryMs: RESUME_POLL_MS, onFailure }),
    repeat(schedule, { signal, retryMs: MINUTE, onFailure }),
  ]);
  await Promise.all(running.values());
}
