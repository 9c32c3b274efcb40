import { createWriteStream, existsSync, readdirSync, statSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { Refusal } from "../../../lib/errors.ts";
import type { Export } from "./index.ts";

/** Exports hold users' conversations. */
const OWNER_ONLY = { mode: 0o600 };

export const manifestPath = (path: string): string => `${path.replace(/\.jsonl$/i, "")}.manifest.json`;

/** Harbor reads one trajectory from a file, so ATIF goes into a folder unless JSON Lines are asked for. */
function isFolderFor(format: string, path: string): boolean {
  const isFolder = format === "atif" && !/\.jsonl$/i.test(path);
  if (isFolder && /\.json$/i.test(path))
    throw new Refusal("invalid", "an ATIF file holds one turn; give a folder, or a file ending in .jsonl");
  if (!existsSync(path)) return isFolder;
  const found = statSync(path);
  if (!isFolder && !found.isFile()) throw new Refusal("conflict", `${path} is not a regular file`);
  if (isFolder && !(found.isDirectory() && readdirSync(path).length === 0))
    throw new Refusal("conflict", `${path} is not an empty folder`);
  return isFolder;
}

async function writeEach(lines: AsyncIterable<string>, folder: string): Promise<void> {
  await mkdir(folder);
  for await (const line of lines)
    await writeFile(join(folder, `${JSON.parse(line).trajectory_id}.json`), line, OWNER_ONLY);
}

/** The export appears whole or not at all, and its manifest beside it. An empty one replaces nothing. */
export async function writeExport({ lines, manifest }: Export, path: string): Promise<void> {
  const isFolder = isFolderFor(manifest.format, path);
  await mkdir(dirname(path), { recursive: true });
  const scratch = await mkdtemp(`${path}.partial-`);
  const [data, notes] = [join(scratch, "data"), join(scratch, "manifest")];
  try {
    await (isFolder ? writeEach(lines, data) : pipeline(lines, createWriteStream(data, OWNER_ONLY)));
    if (manifest.examples === 0) return;
    await writeFile(notes, `${JSON.stringify(manifest, null, 2)}\n`);
    await rename(data, path);
    await rename(notes, manifestPath(path));
  } finally {
    await rm(scratch, { recursive: true });
  }
}
