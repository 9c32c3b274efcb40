import type { Cycle, Schedule } from "../../../api/cycles.ts";
import type { Job } from "../../../lib/jobs.ts";
import type { Log } from "../../../lib/log.ts";
import { hashOf } from "../../../model/hash.ts";
import { knownAgents } from "../../releases/index.ts";
import { mineTasks } from "../../tasks/index.ts";
import { readLoopSettings } from "../settings.ts";
import { openCycle, planCycle } from "./start.ts";
import type { CycleStores } from "./stores.ts";

const MINUTE = 60_000;
/** Each saturated cycle in a row doubles the interval, up to sixteen times. */
const MAX_DOUBLINGS = 4;
const CYCLES_COMPARED = 20;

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
async function openIfDue(stores: CycleStores, agent: string): Promise<void> {
  // Read before the schedule, so that a cycle which another replica runs meanwhile keeps this one from opening.
  const earlier = await stores.cycles.list(agent, CYCLES_COMPARED);
  const { next_at } = await scheduleOf(stores, agent);
  if (next_at === null || Date.parse(next_at) > Date.now()) return;
  await mineTasks(stores, agent);
  const plan = await planCycle(stores, agent);
  const evidence = hashOf(plan);
  const isKnown = earlier.some((cycle) => cycle.evidence === evidence && hasLearnt(cycle));
  if (isKnown) await stores.settings.set(skippedName(agent), new Date().toISOString());
  else await openCycle(stores, agent, plan, "service:schedule", { after: earlier[0]?.id ?? null });
}

export function cycleScheduler(stores: CycleStores, log: Log): Job {
  const failing = new Set<string>();
  async function step(): Promise<number> {
    failing.clear();
    for (const agent of await knownAgents(stores))
      await openIfDue(stores, agent).catch((error) => {
        failing.add(agent);
        log.error({ err: error, agent }, "could not open a cycle");
      });
    return MINUTE;
  }
  async function dueAt(): Promise<number> {
    const agents = (await knownAgents(stores)).filter((agent) => !failing.has(agent));
    const schedules = await Promise.all(agents.map((agent) => scheduleOf(stores, agent)));
    const times = schedules.flatMap(({ next_at }) => (next_at ? Date.parse(next_at) : []));
    // A cycle that cannot be opened stays due, and would keep its project open.
    return Math.min(...times, ...(failing.size > 0 ? [Date.now() + 10 * MINUTE] : []));
  }
  return { task: "open the cycles that are due", step, retryMs: MINUTE, dueAt };
}
