// TEMP
export type { Pointer, StoredRelease } from "./stores.ts";
