import type { PolicyStore } from "../../model/content-policy.ts";
import type { RescreenStore } from "./apply.ts";
import type { ErasureStore } from "./erasure.ts";

export interface PrivacyStores {
  policies: PolicyStore;
  erasure: ErasureStore;
  rescreen: RescreenStore;
}
