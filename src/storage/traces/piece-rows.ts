// Each distinct piece has one row, whatever traces hold it. It goes with the last of them.
import { zstdCompressSync, zstdDecompressSync } from "node:zlib";
import { EventLoopShare } from "../../lib/event-loop-share.ts";
import { type Db, type Engine, inBatches, insertKeyed } from "../engine.ts";
import { type Piece, StoredPiece } from "../pieces.ts";
import { deflate } from "./blocks.ts";

const nameOf = (hash: Uint8Array): string => Buffer.from(hash.buffer, hash.byteOffset, hash.length).toString("latin1");

/** A history's pieces were mostly stored one after another, so their differences compress to nearly nothing. */
const packKeys = (keys: number[]): Buffer =>
  zstdCompressSync(JSON.stringify(keys.map((key, at) => key - (keys[at - 1] ?? 0))));

export function unpackKeys(packed: Uint8Array): number[] {
  const keys: number[] = JSON.parse(zstdDecompressSync(packed).toString());
  for (let at = 1; at < keys.length; at++) keys[at] = (keys[at] as number) + (keys[at - 1] as number);
  return keys;
}

/** Stores those that are new. Gives every piece's key, by its name. */
async function keysOf(engine: Engine, tx: Db, pieces: Piece[]): Promise<Map<string, number>> {
  const distinct = new Map(pieces.map((piece) => [nameOf(piece.hash), piece]));
  const known = await inBatches(
    [...distinct.values()].map(({ hash }) => hash),
    (hashes) => tx.selectFrom("pieces").select(["key", "hash"]).where("hash", "in", hashes),
  );
  const keys = new Map(known.map(({ key, hash }) => [nameOf(hash), key]));
  const fresh = [...distinct].filter(([name]) => !keys.has(name));
  const [rows, share] = [[] as { hash: Uint8Array; body: Uint8Array }[], new EventLoopShare()];
  for (const [, { hash, bytes }] of fresh) {
    if (share.isSpent) await share.giveWay();
    rows.push({ hash, body: await deflate(bytes) });
  }
  const added = await insertKeyed(engine, tx, "pieces", rows);
  for (const [at, [name]] of fresh.entries()) keys.set(name, added[at] as number);
  return keys;
}

/** Gives each chunk's packed list of keys, or null for one without pieces. */
export async function writePieces(
  engine: Engine,
  tx: Db,
  chunks: { traceKey: number; pieces: Piece[] }[],
): Promise<(Uint8Array | null)[]> {
  if (chunks.every(({ pieces }) => pieces.length === 0)) return chunks.map(() => null);
  const keys = await keysOf(
    engine,
    tx,
    chunks.flatMap(({ pieces }) => pieces),
  );
  const uses = new Map<string, { trace_key: number; piece_key: number; size: number }>();
  const lists = chunks.map(({ traceKey, pieces }) =>
    pieces.map(({ hash, bytes }) => {
      const piece_key = keys.get(nameOf(hash)) as number;
      uses.set(`${traceKey} ${piece_key}`, { trace_key: traceKey, piece_key, size: bytes.length });
      return piece_key;
    }),
  );
  await inBatches([...uses.values()], (batch) =>
    tx
      .insertInto("piece_uses")
      .values(batch)
      .onConflict((conflict) => conflict.doNothing()),
  );
  return lists.map((list) => (list.length > 0 ? packKeys(list) : null));
}

/** By key, all that these traces hold. */
export async function readPieces(db: Db, traceIds: string[]): Promise<Map<number, StoredPiece>> {
  const used = db
    .selectFrom("traces")
    .innerJoin("piece_uses", "piece_uses.trace_key", "traces.key")
    .select("piece_key")
    .where("trace_id", "in", traceIds);
  const rows = await db.selectFrom("pieces").select(["key", "body"]).where("key", "in", used).execute();
  // Copied, since an inflated buffer is a view of a far larger one.
  return new Map(rows.map(({ key, body }) => [key, new StoredPiece(Buffer.from(zstdDecompressSync(body)))]));
}

export async function removePieces(tx: Db, traceKeys: number[]): Promise<void> {
  const released = await inBatches(traceKeys, (batch) =>
    tx.deleteFrom("piece_uses").where("trace_key", "in", batch).returning("piece_key"),
  );
  const stillUsed = tx.selectFrom("piece_uses").select("piece_key");
  await inBatches([...new Set(released.map(({ piece_key }) => piece_key))], (batch) =>
    tx
      .deleteFrom("pieces")
      .where("key", "in", batch)
      .where((eb) => eb.not(eb.exists(stillUsed.where("piece_key", "=", eb.ref("pieces.key"))))),
  );
}
