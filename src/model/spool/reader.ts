import type { Batch } from "../recording/spans.ts";
import { Spool } from "./spool.ts";

/** What a spool holds, oldest first, leaving it as it is. `onDamaged` gets the name of each unreadable file. */
export function* readSpool(folder: string, onDamaged: (file: string) => void): Generator<Batch> {
  const spool = new Spool(folder);
  for (const segment of spool.segments()) {
    const batch = spool.read(segment);
    if (batch === "damaged") onDamaged(segment.name);
    else if (batch !== "gone") yield batch;
  }
}
