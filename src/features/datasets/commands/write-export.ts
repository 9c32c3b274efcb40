import { createWriteStream, existsSync, readdirSync, statSync } from "node:fs";
import { mkdir, mkdtempDisposable, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { type ExportFormat, Manifest } from "../../../api/datasets.ts";
import { Refusal } from "../../../lib/errors.ts";
import { asObject, parseEmbedded } from "../../../lib/json.ts";
import { linesOf } from "../import/lines.ts";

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

/** `body` ends with its manifest. The export appears whole or not at all, and an empty one replaces nothing. */
export async function writeExport(
  body: AsyncIterable<Uint8Array>,
  format: ExportFormat,
  path: string,
): Promise<Manifest> {
  const isFolder = isFolderFor(format, path);
  await mkdir(dirname(path), { recursive: true });
  await using scratch = await mkdtempDisposable(`${path}.partial-`);
  const [data, notes] = [join(scratch.path, "data"), join(scratch.path, "manifest")];
  let last = "";
  async function* examples(): AsyncGenerator<string> {
    for await (const item of linesOf(body, Number.POSITIVE_INFINITY)) {
      if (last) yield last;
      last = item.type === "line" ? `${item.bytes}\n` : "";
    }
  }
  await (isFolder ? writeEach(examples(), data) : pipeline(examples, createWriteStream(data, OWNER_ONLY)));
  const manifest = Manifest.safeParse(asObject(parseEmbedded(last))?.manifest).data;
  if (!manifest) throw new Error("the export broke off; nothing was written");
  if (manifest.examples === 0) return manifest;
  await writeFile(notes, `${JSON.stringify(manifest, null, 2)}\n`);
  await rename(data, path);
  await rename(notes, manifestPath(path));
  return manifest;
}
