import type { Feature, Place } from "../features/feature.ts";
import type { ListedProject } from "../features/projects/index.ts";
import type { AuditStore } from "../model/audit.ts";
import { DEFAULT_PROJECT } from "../model/caller.ts";
import { auditStore } from "../storage/audit.ts";
import { policyStore } from "../storage/content-policies.ts";
import type { Engine } from "../storage/engine.ts";
import { nextQueuedAt } from "../storage/jobs.ts";
import { openEngine, type StoreLocation } from "../storage/open.ts";
import { ruleStore } from "../storage/rules.ts";
import { type SettingsStore, settingsStore } from "../storage/settings.ts";
import type { TrajectoryStores } from "../storage/span-store.ts";
import { touch } from "../storage/state.ts";
import { outlineStore } from "../storage/traces/outlines.ts";
import { sliceStore } from "../storage/traces/slices.ts";
import { statsStore } from "../storage/traces/stats.ts";
import { traceStore } from "../storage/traces/traces.ts";
import { turnStore } from "../storage/traces/turns.ts";
import type { Warehouse } from "../storage/warehouse.ts";
import * as listed from "./features.ts";

interface SharedStores extends TrajectoryStores {
  audit: AuditStore;
  settings: SettingsStore;
  /** Rejects unless the database would take a write now. */
  checkWritable(): Promise<void>;
  nextQueuedAt(since: number): Promise<number | undefined>;
  warehouse?: Warehouse;
  /** The store of another project, which must be closed before that of `default`. */
  openProject(project: ListedProject): Promise<Store>;
  close(): Promise<void>;
}

type Offered<Of> = Of extends { stores(engine: Engine, place: Place): infer Own } ? (own: Own) => void : never;
/** What `storage/` keeps, and the stores of every feature. */
export type Store = SharedStores &
  (Offered<(typeof listed)[keyof typeof listed]> extends (all: infer All) => void ? All : never);

/** Does not compile if a feature needs a store that nothing offers. */
export const features: readonly Feature<Store>[] = Object.values(listed);

export function storeOn(engine: Engine, place: Place = { project: DEFAULT_PROJECT, home: engine }): Store {
  const { project, home } = place;
  const shared: SharedStores = {
    project,
    traces: traceStore(engine),
    turns: turnStore(engine),
    outlines: outlineStore(engine),
    stats: statsStore(engine),
    slices: sliceStore(engine),
    rules: ruleStore(engine),
    policies: policyStore(engine),
    audit: auditStore(engine),
    settings: settingsStore(engine),
    checkWritable: () => touch(engine.writer),
    nextQueuedAt: (since) => nextQueuedAt(engine.reader, since),
    warehouse: engine.warehouse,
    openProject: async ({ id, name }) => storeOn(await home.neighbours.open(id), { project: name, home }),
    close: () => engine.close(),
  };
  return Object.assign(shared, ...features.map((feature) => feature.stores?.(engine, place)));
}

export const openStore = async (location: StoreLocation): Promise<Store> => storeOn(await openEngine(location));
