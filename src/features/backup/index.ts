import type { Store } from "../../app/store.ts";
import type { Feature } from "../feature.ts";
import { backupCommand, migrateCommand, restoreCommand } from "./commands/transfer.ts";

export const backup: Feature<Store> = {
  commands: [backupCommand, restoreCommand, migrateCommand],
};

export { backUp, moveToPostgres, restore } from "./backup.ts";
