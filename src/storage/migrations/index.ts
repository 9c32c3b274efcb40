import { type Kysely, sql } from "kysely";
import { Migrator } from "kysely/migration";
import { Refusal } from "../../lib/errors.ts";
import type { Db, Engine } from "../engine.ts";
import { createTraceTables } from "./001-traces.ts";
import { createKeyTable } from "./002-keys.ts";
import { createOperatorTables } from "./003-operators.ts";
import { createReleaseTables } from "./004-releases.ts";
import { createAlertTables } from "./005-alerts.ts";
import { createOutlineTable } from "./006-outlines.ts";
import { createFeedbackTable } from "./007-feedback.ts";
import { createTaskTables } from "./008-tasks.ts";
import { createRolloutTables } from "./009-rollouts.ts";
import { createCycleTables } from "./010-cycles.ts";
import { createMemoryTables } from "./011-memory.ts";
import { createKeepingTables } from "./012-keeping.ts";
import { moveChunksToBlocks } from "./013-blocks.ts";
import { declareSearchCost } from "./014-search-cost.ts";
import { correctMemoryDefaults } from "./015-memory-defaults.ts";
import { createAliasTables } from "./016-aliases.ts";
import { createErasureTables } from "./017-erasure.ts";
import { maskByDefault } from "./018-masking.ts";
import { createJobTable } from "./019-jobs.ts";
import { requireRegressionGate } from "./020-regression-gate.ts";
import { createPieceTables } from "./021-pieces.ts";
import { addIndexingState } from "./022-indexing.ts";
import { addSlices } from "./023-slices.ts";
import { createTrainingTables } from "./024-training.ts";
import { createRankerTable } from "./025-rankers.ts";
import { addRoles } from "./026-roles.ts";
import { createProjectTable } from "./027-projects.ts";
import { createUsageTables } from "./028-usage.ts";
import { createReviewTables } from "./029-review.ts";

/** A released migration is never edited or renamed; a change to the schema is a new entry. */
const MIGRATIONS: Record<string, (db: Kysely<unknown>, engine: Engine) => Promise<void>> = {
  "001-traces": createTraceTables,
  "002-keys": createKeyTable,
  "003-operators": createOperatorTables,
  "004-releases": createReleaseTables,
  "005-alerts": createAlertTables,
  "006-outlines": createOutlineTable,
  "007-feedback": createFeedbackTable,
  "008-tasks": createTaskTables,
  "009-rollouts": createRolloutTables,
  "010-cycles": createCycleTables,
  "011-memory": createMemoryTables,
  "012-keeping": createKeepingTables,
  "013-blocks": moveChunksToBlocks,
  "014-search-cost": declareSearchCost,
  "015-memory-defaults": correctMemoryDefaults,
  "016-aliases": createAliasTables,
  "017-erasure": createErasureTables,
  "018-masking": maskByDefault,
  "019-jobs": createJobTable,
  "020-regression-gate": requireRegressionGate,
  "021-pieces": createPieceTables,
  "022-indexing": addIndexingState,
  "023-slices": addSlices,
  "024-training": createTrainingTables,
  "025-rankers": createRankerTable,
  "026-roles": addRoles,
  "027-projects": createProjectTable,
  "028-usage": createUsageTables,
  "029-review": createReviewTables,
};

async function appliedMigrations(engine: Engine): Promise<string[]> {
  if (!(await engine.hasTable("migrations"))) return [];
  const { rows } = await sql<{ name: string }>`select name from migrations`.execute(engine.writer);
  return rows.map(({ name }) => name);
}

/** The engine with its tables brought up to date. It is closed if that fails. */
export async function migrated(engine: Engine): Promise<Engine> {
  await migrate(engine).catch((error) => engine.close().then(() => Promise.reject(error)));
  return engine;
}

/** Brings a store up to date in one transaction. One that a newer version wrote is refused untouched. */
async function migrate(engine: Engine): Promise<void> {
  const applied = await appliedMigrations(engine);
  const foreign = applied.find((name) => !Object.hasOwn(MIGRATIONS, name));
  if (foreign) {
    throw new Refusal(
      "conflict",
      `this store was written by a newer Spanwheel (it has migration ${foreign}); upgrade to open it`,
    );
  }
  if (applied.length === Object.keys(MIGRATIONS).length) return;
  const migrations = Object.fromEntries(
    Object.entries(MIGRATIONS).map(([name, up]) => [name, { up: (db: Kysely<unknown>) => up(db, engine) }]),
  );
  const run = async (db: Db): Promise<void> => {
    const { error } = await new Migrator({
      db,
      provider: { getMigrations: async () => migrations },
      migrationTableSchema: engine.schema,
      migrationTableName: "migrations",
      migrationLockTableName: "migration_lock",
    }).migrateToLatest();
    if (error) throw error;
  };
  // Replicas that start together take turns. On SQLite, the migrator's own transaction is that lock.
  await (engine.schema ? engine.exclusively("migrations", run) : run(engine.writer));
}
