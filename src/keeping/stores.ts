import type { RescreenStore } from "./apply.ts";
import type { ErasureStore } from "./erasure.ts";
import type { PolicyStore } from "./policy.ts";

export interface KeepingStores {
  policies: PolicyStore;
  erasure: ErasureStore;
  rescreen: RescreenStore;
}
