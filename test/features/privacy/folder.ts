import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { zstdDecompressSync } from "node:zlib";
import { databaseFile } from "../../../src/storage/index.ts";

/** All that a data folder holds, in lower case: its files, and its blocks of spans inflated. */
export function textOfFolder(data: string) {
  // Copied by another process, since closing a file here would drop this process's locks on it.
  const files = execFileSync("cat", readdirSync(data), { cwd: data, maxBuffer: 2 ** 30 });
  using database = new DatabaseSync(databaseFile(data), { readOnly: true });
  const blocks = database.prepare("select body from span_blocks").all();
  const inflated = blocks.map(({ body }) => zstdDecompressSync(body as Uint8Array));
  return Buffer.concat([files, ...inflated])
    .toString("latin1")
    .toLowerCase();
}
