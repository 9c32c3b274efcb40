import type { Feature } from "../feature.ts";
import { ledgerCommand } from "./command.ts";
import { ledgerRoutes } from "./routes.ts";
import { type LedgerStores, ledgerStore } from "./store.ts";

export const ledger = {
  stores: (engine) => ({ ledger: ledgerStore(engine) }),
  routes: ledgerRoutes,
  commands: [ledgerCommand],
} satisfies Feature<LedgerStores, LedgerStores>;

export { entriesWith, findUses, removeUses, type Uses } from "./erase.ts";
export { type SourceRow, sourceOfTask, sourceOfTurn } from "./sources.ts";
export type { LedgerStores, NewEntry } from "./store.ts";
