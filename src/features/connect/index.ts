import type { Store } from "../../app/store.ts";
import type { Feature } from "../feature.ts";
import { connectCommand } from "./commands/connect.ts";
import { disconnectCommand } from "./commands/disconnect.ts";

export const connect: Feature<Store> = {
  commands: [connectCommand, disconnectCommand],
};
