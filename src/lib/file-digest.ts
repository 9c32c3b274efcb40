import { createHash, hash } from "node:crypto";
import { createReadStream } from "node:fs";
import { glob, stat } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";

async function sha256Of(file: string): Promise<string> {
  const sum = createHash("sha256");
  await pipeline(createReadStream(file), sum);
  return sum.digest("hex");
}

/** Of a file, or of the lines that `sha256sum` prints for a folder's files in order, without hidden ones. */
export async function fileDigest(path: string): Promise<string> {
  if (!(await stat(path)).isDirectory()) return `sha256:${await sha256Of(path)}`;
  let lines = "";
  for (const name of (await Array.fromAsync(glob("**", { cwd: path }))).sort())
    if ((await stat(join(path, name))).isFile()) lines += `${await sha256Of(join(path, name))}  ${name}\n`;
  if (!lines) throw new Error(`${path} holds no file`);
  return `sha256:${hash("sha256", lines)}`;
}
