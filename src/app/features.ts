import type { Feature } from "../features/feature.ts";
import { rules } from "../features/rules/index.ts";
import type { Store } from "./store.ts";

/** In the order of the command line's help. */
export const FEATURES = [rules] as const;

/** The same, once the compiler has seen that the store meets what each needs. */
export const features: readonly Feature<Store>[] = FEATURES;
