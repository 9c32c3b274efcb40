import type { Derived } from "../trajectories/stores.ts";
import { type Db, type Engine, together } from "./engine.ts";
import { writeOutlines } from "./outlines.ts";
import { writeTurns } from "./turn-rows.ts";

/** Drops all that was derived from the traces in `cleared`, and stores `byTrace`. */
export async function writeDerived(
  engine: Engine,
  tx: Db,
  byTrace: Map<number, Derived>,
  cleared: number[],
): Promise<void> {
  const traces = [...byTrace];
  await together(
    writeTurns(engine, tx, new Map(traces.map(([key, { turns }]) => [key, turns])), cleared),
    writeOutlines(engine, tx, new Map(traces.map(([key, { outline }]) => [key, outline])), cleared),
  );
}
