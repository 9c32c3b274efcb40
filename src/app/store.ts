import type { AccessStores } from "../features/access/gate.ts";
import { keyStore } from "../features/access/key-store.ts";
import { operatorStore } from "../features/access/operator-store.ts";
import { sessionStore } from "../features/access/session-store.ts";
import { alertStore } from "../features/alerts/store.ts";
import { feedbackStore } from "../features/feedback/store.ts";
import type { JaegerStores } from "../features/jaeger/stores.ts";
import type { CycleStores } from "../features/loop/cycles/cycle.ts";
import { cycleStore } from "../features/loop/cycles/store.ts";
import { rolloutStore } from "../features/loop/rollouts/store.ts";
import { memoryStores } from "../features/memory/store/index.ts";
import type { MemoryStores } from "../features/memory/stores.ts";
import { privacyStores } from "../features/privacy/store/index.ts";
import type { PrivacyStores } from "../features/privacy/stores.ts";
import { releaseStore } from "../features/releases/store.ts";
import { taskStore } from "../features/tasks/store.ts";
import { auditStore } from "../storage/audit.ts";
import type { Engine } from "../storage/engine.ts";
import { openEngine, type StoreLocation } from "../storage/open.ts";
import { ruleStore } from "../storage/rules.ts";
import { settingsStore } from "../storage/settings.ts";
import { touch } from "../storage/state.ts";
import { outlineStore } from "../storage/traces/outlines.ts";
import { statsStore } from "../storage/traces/stats.ts";
import { traceStore } from "../storage/traces/traces.ts";
import { turnStore } from "../storage/traces/turns.ts";

export interface Store extends AccessStores, JaegerStores, CycleStores, MemoryStores, PrivacyStores {
  /** Rejects unless the database would take a write now. */
  checkWritable(): Promise<void>;
  close(): Promise<void>;
}

export function storeOn(engine: Engine): Store {
  return {
    traces: traceStore(engine),
    turns: turnStore(engine),
    outlines: outlineStore(engine),
    stats: statsStore(engine),
    rules: ruleStore(engine),
    keys: keyStore(engine),
    operators: operatorStore(engine),
    sessions: sessionStore(engine),
    audit: auditStore(engine),
    releases: releaseStore(engine),
    settings: settingsStore(engine),
    alerts: alertStore(engine),
    rollouts: rolloutStore(engine),
    feedback: feedbackStore(engine),
    tasks: taskStore(engine),
    cycles: cycleStore(engine),
    ...memoryStores(engine),
    ...privacyStores(engine),
    checkWritable: () => touch(engine.writer),
    close: () => engine.close(),
  };
}

export const openStore = async (location: StoreLocation): Promise<Store> => storeOn(await openEngine(location));
