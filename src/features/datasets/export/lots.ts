// Gathers an export's rows with the turns in them, so that the ledger takes one write for many.
import type { Manifest } from "../../../api/datasets.ts";
import { type SourceRow, sourceOfTurn } from "../../ledger/index.ts";
import type { Format, Sample } from "./format.ts";

const LOT_LENGTH = 2 ** 20;

interface Lot {
  /** JSON. */
  rows: string[];
  sources: SourceRow[];
}

export async function* inLots(format: Format, samples: AsyncIterable<Sample>, manifest: Manifest): AsyncGenerator<Lot> {
  const read = new Map<string, SourceRow[]>();
  async function* noted(): AsyncGenerator<Sample> {
    for await (const sample of samples) {
      if (!format.turnsIn) read.clear();
      read.set(
        sample.turn.id,
        [sample.turn, ...sample.history].map((turn) => sourceOfTurn(turn)),
      );
      yield sample;
    }
  }
  let [lot, length]: [Lot, number] = [{ rows: [], sources: [] }, 0];
  for await (const row of format.rows(noted(), manifest)) {
    const text = JSON.stringify(row);
    lot.rows.push(text);
    for (const id of format.turnsIn?.(row) ?? read.keys()) lot.sources.push(...(read.get(id) ?? []));
    length += text.length;
    if (length < LOT_LENGTH) continue;
    yield lot;
    [lot, length] = [{ rows: [], sources: [] }, 0];
  }
  if (lot.rows.length > 0) yield lot;
}
