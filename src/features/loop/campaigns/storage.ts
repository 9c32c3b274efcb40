import { randomUUID } from "node:crypto";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createClient, type Input } from "../../../api/client.ts";
import { hashOf } from "../../../model/hash.ts";

/** Where results, the holdout ledger and earlier cycles' lessons are kept. Values are JSON. */
export interface LoopStorage {
  get<T>(key: string): Promise<T | undefined>;
  /** Whole and durable when it resolves. */
  set(key: string, value: unknown): Promise<void>;
}

export function memoryStorage(): LoopStorage {
  const values = new Map<string, string>();
  return {
    get: async (key) => (values.has(key) ? JSON.parse(values.get(key) ?? "") : undefined),
    set: async (key, value) => void values.set(key, JSON.stringify(value)),
  };
}

export function diskStorage(folder: string): LoopStorage {
  const pathOf = (key: string): string => join(folder, `v1-${hashOf(key)}.json`);
  return {
    get: (key) =>
      readFile(pathOf(key), "utf8").then(JSON.parse, (error: NodeJS.ErrnoException) =>
        error.code === "ENOENT" ? undefined : Promise.reject(error),
      ),
    async set(key, value) {
      const draft = join(folder, `${randomUUID()}.tmp`);
      await mkdir(folder, { recursive: true, mode: 0o700 });
      await writeFile(draft, JSON.stringify(value), { flush: true });
      await rename(draft, pathOf(key));
    },
  };
}

/** A running service's storage. The key needs the scope `manage`. The service's own campaigns never read what it holds. */
export function serviceStorage({ url, key, agent }: { url: string; key?: string; agent: string }): LoopStorage {
  const api = createClient({ url, key });
  const about = (name: string): Input<"GET /v1/agents/:agent/loop-storage/:key"> => ({
    params: { agent, key: hashOf(name) },
    signal: AbortSignal.timeout(30_000),
  });
  return {
    get: async (name) => (await api.call("GET /v1/agents/:agent/loop-storage/:key", about(name))).value as never,
    set: async (name, value) =>
      void (await api.call("PUT /v1/agents/:agent/loop-storage/:key", { ...about(name), body: { value } })),
  };
}
