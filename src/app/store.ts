import type { AccessStores } from "../features/access/index.ts";
import type { CycleStores } from "../features/loop/index.ts";
import type { MemoryStores } from "../features/memory/index.ts";
import type { PrivacyStores } from "../features/privacy/index.ts";
import { auditStore } from "../storage/audit.ts";
import { policyStore } from "../storage/content-policies.ts";
import type { Engine } from "../storage/engine.ts";
import { openEngine, type StoreLocation } from "../storage/open.ts";
import { ruleStore } from "../storage/rules.ts";
import { settingsStore } from "../storage/settings.ts";
import type { TrajectoryStores } from "../storage/span-store.ts";
import { touch } from "../storage/state.ts";
import { outlineStore } from "../storage/traces/outlines.ts";
import { statsStore } from "../storage/traces/stats.ts";
import { traceStore } from "../storage/traces/traces.ts";
import { turnStore } from "../storage/traces/turns.ts";
import { features } from "./features.ts";

export interface Store extends AccessStores, TrajectoryStores, CycleStores, MemoryStores, PrivacyStores {
  /** Rejects unless the database would take a write now. */
  checkWritable(): Promise<void>;
  close(): Promise<void>;
}

export function storeOn(engine: Engine): Store {
  const shared = {
    traces: traceStore(engine),
    turns: turnStore(engine),
    outlines: outlineStore(engine),
    stats: statsStore(engine),
    rules: ruleStore(engine),
    policies: policyStore(engine),
    audit: auditStore(engine),
    settings: settingsStore(engine),
    checkWritable: () => touch(engine.writer),
    close: () => engine.close(),
  };
  return Object.assign(shared, ...features.map((feature) => feature.stores?.(engine)));
}

export const openStore = async (location: StoreLocation): Promise<Store> => storeOn(await openEngine(location));
