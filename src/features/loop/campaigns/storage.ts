import { randomUUID } from "node:crypto";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { hashOf } from "../../../model/hash.ts";
import { pathSegment } from "../../../model/names.ts";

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
  async function call(method: string, name: string, body?: object): Promise<{ value?: never }> {
    const { request } = await import("undici");
    const response = await request(
      `${url.replace(/\/+$/, "")}/v1/agents/${pathSegment(agent)}/loop-storage/${hashOf(name)}`,
      {
        method,
        headers: { authorization: key && `Bearer ${key}`, "content-type": body && "application/json" },
        body: body && JSON.stringify(body),
        signal: AbortSignal.timeout(30_000),
      },
    );
    const text = await response.body.text();
    if (response.statusCode !== 200) throw new Error(`the service's storage answered ${response.statusCode}: ${text}`);
    return JSON.parse(text);
  }
  return {
    get: async (name) => (await call("GET", name)).value,
    set: async (name, value) => void (await call("PUT", name, { value })),
  };
}
