// A long turn is read page after page, and each would derive it anew.
import { turnNamed } from "../../analysis/aliases.ts";
import { deriveInFull, type Judging } from "../../analysis/derive.ts";
import type { Trajectory } from "../../api/turns.ts";
import { type Packed, unpack } from "../../storage/packed.ts";

/** A shorter one costs little to derive, and may be read on a thread that never ends. */
export const LARGE_TRACE_BYTES = 8 * 1024 * 1024;

/** `agent` is that of a bound key. */
export interface Sought {
  /** Tells the stores of this process apart, since two may hold a trace with the same id. */
  store: string;
  judging: Judging;
  id: string;
  agent: string | null;
}

export const sentBytesOf = ({ chunks }: Packed): number =>
  chunks.reduce((sum, { size, piece_bytes }) => sum + size + piece_bytes, 0);

let last: { key: string; turn: Trajectory | undefined } | undefined;

export function turnIn(packed: Packed, { store, judging, id, agent }: Sought): Trajectory | undefined {
  const key = JSON.stringify([
    store,
    id,
    agent,
    packed.chunks.map(({ revision }) => revision),
    judging.rules,
    judging.prices,
    [...judging.activations],
  ]);
  if (last?.key === key) return last.turn;
  last = undefined;
  const deliveries = [...unpack(packed)].flatMap(([, held]) => held);
  const turn = turnNamed(deliveries, deriveInFull(judging, deliveries), id, agent)?.trajectory;
  if (sentBytesOf(packed) > LARGE_TRACE_BYTES) last = { key, turn };
  return turn;
}
