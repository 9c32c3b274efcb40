import type { TrajectoryStores } from "../../storage/span-store.ts";
import type { Feature } from "../feature.ts";
import { backupCommand, migrateCommand, restoreCommand } from "./commands.ts";

export const backup = { commands: [backupCommand, restoreCommand, migrateCommand] } satisfies Feature<TrajectoryStores>;

export { backUp, moveToPostgres, restore } from "./backup.ts";
