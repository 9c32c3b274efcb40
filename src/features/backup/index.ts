import type { Feature } from "../feature.ts";
import { backupCommand, migrateCommand, type Needs, restoreCommand } from "./commands.ts";

export const backup = { commands: [backupCommand, restoreCommand, migrateCommand] } satisfies Feature<Needs>;

export { backUp } from "./backup.ts";
export { moveToPostgres } from "./move.ts";
export { restore } from "./restore.ts";
