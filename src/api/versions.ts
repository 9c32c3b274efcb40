// Settings are replaced whole, so a save from a stale form would undo a colleague's change.
import { createHash } from "node:crypto";
import type { FastifyInstance, FastifyReply } from "fastify";
import { Refusal } from "../lib/errors.ts";
import { canonicalJson } from "../model/release.ts";

const versionOf = (settings: unknown): string =>
  createHash("sha256").update(canonicalJson(settings)).digest("hex").slice(0, 32);

/** Gives the answer the version of these settings as its ETag. */
export function withVersion<T>(reply: FastifyReply, settings: T): T {
  reply.header("etag", `"${versionOf(settings)}"`);
  return settings;
}

/** Saves take turns, so that of two from one version only the first passes. Those of other projects do not wait. */
const lastSaves = new WeakMap<FastifyInstance, Promise<unknown>>();

/** Runs `save`, unless the request's If-Match names another version than that of what `read` gives. */
export function unlessChanged<T>(
  reply: FastifyReply,
  read: () => Promise<unknown>,
  save: () => Promise<T>,
): Promise<T> {
  const seen = reply.request.headers["if-match"] ?? "*";
  const saving = Promise.resolve(lastSaves.get(reply.server)).then(async () => {
    // A proxy that compresses adds to an ETag.
    if (seen !== "*" && !seen.includes(versionOf(await read())))
      throw new Refusal("conflict", "someone else has changed this since you loaded it, so nothing was saved");
    const saved = await save();
    withVersion(reply, await read());
    return saved;
  });
  lastSaves.set(
    reply.server,
    saving.catch(() => {}),
  );
  return saving;
}
