import { assertHasStore, type DataOptions } from "../../features/command-options.ts";
import { openStore, type Store } from "../store.ts";

/** Opens the store, creating it if need be. A running service may have it open too. */
export async function withStore<T>(options: DataOptions, use: (store: Store) => Promise<T>): Promise<T> {
  const store = await openStore(options);
  try {
    return await use(store);
  } finally {
    await store.close();
  }
}

/** For commands that only look: a mistyped folder is an error, not a new and empty store. */
export function withExistingStore<T>(options: DataOptions, use: (store: Store) => Promise<T>): Promise<T> {
  assertHasStore(options);
  return withStore(options, use);
}
