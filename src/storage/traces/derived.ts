import { type Db, type Engine, together } from "../engine.ts";
import { writeMentions } from "../mentions.ts";
import type { Derived } from "../span-store.ts";
import { followAgents, writeAliases } from "./aliases.ts";
import { writeEvaluations } from "./evaluations.ts";
import { writeOutlines } from "./outlines.ts";
import { writeTurns } from "./turn-rows.ts";

/** Drops all that was derived from the traces in `cleared`, and stores `byTrace`. */
export async function writeDerived(
  engine: Engine,
  tx: Db,
  byTrace: Map<number, Derived>,
  cleared: number[],
): Promise<void> {
  const each = <Part>(read: (derived: Derived) => Part): Map<number, Part> =>
    new Map([...byTrace].map(([key, derived]) => [key, read(derived)]));
  const [turns, outlines] = [each(({ turns }) => turns), each(({ outline }) => outline)];
  const [aliases, feedback] = [each(({ aliases = [] }) => aliases), each(({ feedback = [] }) => feedback)];
  const mentions = each(({ mentions = [] }) => mentions);
  const replacing = writeTurns(engine, tx, turns, cleared);
  await together(
    replacing,
    writeOutlines(engine, tx, outlines, cleared),
    writeAliases(engine, tx, aliases, cleared),
    writeMentions(engine, tx, mentions, cleared),
  );
  await followAgents(tx, await replacing, byTrace);
  await writeEvaluations(engine, tx, feedback);
}
