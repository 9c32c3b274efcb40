// Each distinct piece has one row, whatever traces hold it. It goes with the last of them.
import { EventLoopShare } from "../../lib/event-loop-share.ts";
import { type Db, type Engine, inBatches } from "../engine.ts";
import { packKeys } from "../packed.ts";
import type { Piece } from "../pieces.ts";
import { deflate } from "./blocks.ts";

const nameOf = (hash: Uint8Array): string => Buffer.from(hash.buffer, hash.byteOffset, hash.length).toString("latin1");

/** Stores those that are new. Gives every piece's key, by its name. */
async function keysOf(engine: Engine, tx: Db, pieces: Piece[]): Promise<Map<string, number>> {
  const keys = new Map<string, number>();
  const note = (rows: { key: number; hash: Uint8Array }[]): void => {
    for (const { key, hash } of rows) keys.set(nameOf(hash), key);
  };
  async function lookUp(sought: Piece[]): Promise<Piece[]> {
    const hashes = sought.map(({ hash }) => hash);
    note(
      await inBatches(hashes, (batch) => tx.selectFrom("pieces").select(["key", "hash"]).where("hash", "in", batch)),
    );
    return sought.filter(({ hash }) => !keys.has(nameOf(hash)));
  }
  const distinct = new Map(pieces.map((piece) => [nameOf(piece.hash), piece]));
  const fresh = await lookUp([...distinct.values()]);
  await engine.warehouse?.bringBack(
    tx,
    new Map([...keys].map(([name, key]) => [key, (distinct.get(name) as Piece).bytes])),
  );
  const [rows, share] = [[] as { hash: Uint8Array; body: Uint8Array }[], new EventLoopShare()];
  for (const { hash, bytes } of fresh) {
    if (share.isSpent) await share.giveWay();
    rows.push({ hash, body: await deflate(bytes) });
  }
  const insert = tx.insertInto("pieces").onConflict((conflict) => conflict.doNothing());
  note(await engine.insertAll(tx, rows, (batch) => insert.values(batch).returning(["key", "hash"])));
  // Another replica may have stored some meanwhile.
  await lookUp(fresh.filter(({ hash }) => !keys.has(nameOf(hash))));
  return keys;
}

interface WrittenPieces {
  /** Each chunk's packed list of keys, or null for one without pieces. */
  lists: (Uint8Array | null)[];
  /** Each piece that its trace did not hold before. */
  added: { trace_key: number; size: number }[];
}

export async function writePieces(
  engine: Engine,
  tx: Db,
  chunks: { traceKey: number; pieces: Piece[] }[],
): Promise<WrittenPieces> {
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
  const insert = tx.insertInto("piece_uses").onConflict((conflict) => conflict.doNothing());
  return {
    lists: lists.map((list) => (list.length > 0 ? packKeys(list) : null)),
    added: await engine.insertAll(tx, [...uses.values()], (batch) =>
      insert.values(batch).returning(["trace_key", "size"]),
    ),
  };
}

/** Their compressed bodies. */
export async function readPieces(engine: Engine, db: Db, keys: number[]): Promise<Map<number, Uint8Array>> {
  const rows = await inBatches(keys, (batch) =>
    db.selectFrom("pieces").select(["key", "body"]).where("key", "in", batch),
  );
  await engine.warehouse?.fill("pieces", rows);
  return new Map(rows.filter(({ body }) => body.length > 0).map(({ key, body }) => [key, body]));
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
