import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { zstdDecompressSync } from "node:zlib";
import { databaseFile } from "../../src/storage/index.ts";

export const KEPT_STORES = join(import.meta.dirname, "../fixtures/stores");

export const keptVersions = () =>
  readdirSync(KEPT_STORES)
    .filter((name) => name.endsWith(".json"))
    .map((name) => name.replace(/\.json$/, ""));

/** Puts the store that a version wrote into a data folder. Returns its operator, its key and what the API said. */
export function unpackStore(version: string, data: string) {
  writeFileSync(databaseFile(data), zstdDecompressSync(readFileSync(join(KEPT_STORES, `${version}.db.zst`))));
  return JSON.parse(readFileSync(join(KEPT_STORES, `${version}.json`), "utf8"));
}
