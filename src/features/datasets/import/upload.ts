// Uploaded files wait on disk, since a format is told by reading a file once before it is imported.
import { createWriteStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { FastifyRequest } from "fastify";
import type { ImportReport } from "../../../api/datasets.ts";
import { MAX_UPLOAD_BYTES, MAX_UPLOAD_FILES, UPLOAD_TOO_LARGE } from "../../../api/import-text.ts";
import { Refusal } from "../../../lib/errors.ts";
import { truncate } from "../../../lib/text.ts";
import type { Deliver } from "./deliver.ts";
import { importPaths } from "./import.ts";

const MAX_NAME_LENGTH = 256;
const SEND_FILES = "send the files as multipart/form-data, such as with curl -F file=@traces.json";

/** Gives the sender's name for each path. That name is never part of a path, and so decides nothing. */
async function receive(request: FastifyRequest, folder: string): Promise<Map<string, string>> {
  const names = new Map<string, string>();
  let room = MAX_UPLOAD_BYTES;
  async function* counted(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      room -= chunk.length;
      if (room < 0) throw new Refusal("too_large", UPLOAD_TOO_LARGE);
      yield chunk;
    }
  }
  const limits = { fileSize: Number.POSITIVE_INFINITY, parts: Number.POSITIVE_INFINITY, fields: 0 };
  try {
    for await (const { file, filename = "a file" } of request.files({ limits })) {
      if (names.size === MAX_UPLOAD_FILES) throw new Refusal("too_large", UPLOAD_TOO_LARGE);
      const path = join(folder, String(names.size));
      names.set(path, truncate(filename, MAX_NAME_LENGTH));
      await pipeline(file, counted, createWriteStream(path));
    }
  } catch (error) {
    // A fault of the disk names its system call, and is ours.
    if (error instanceof Refusal || (error as NodeJS.ErrnoException).syscall) throw error;
    throw new Refusal("invalid", `the body is damaged, or holds more than files; ${SEND_FILES}`);
  }
  return names;
}

export async function importUpload(
  request: FastifyRequest,
  agent: string | undefined,
  deliver: Deliver,
): Promise<ImportReport> {
  if (!request.isMultipart()) throw new Refusal("unsupported", SEND_FILES);
  const folder = await mkdtemp(join(tmpdir(), "spanwheel-upload-"));
  try {
    const names = await receive(request, folder);
    if (names.size === 0) throw new Refusal("invalid", SEND_FILES);
    const report = await importPaths([...names.keys()], { agent, content: true }, deliver);
    for (const item of report.skipped) item.first_path = names.get(item.first_path) ?? "";
    for (const item of report.problems) item.path = names.get(item.path) ?? "";
    return report;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
