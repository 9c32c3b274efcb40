import type { Kysely } from "kysely";
import type { Engine } from "../engine.ts";

export const declareSearchCost = (db: Kysely<unknown>, engine: Engine): Promise<void> =>
  engine.textIndex("turn_search").declareCost(db);
