import { Command } from "commander";
import type { Cli } from "../../feature.ts";
import { addDshCommand } from "./connect-dsh.ts";
import { addOpenClawCommand } from "./connect-openclaw.ts";

export function connectCommand(cli: Cli): Command {
  const command = new Command("connect").description("start recording an agent");
  addOpenClawCommand(cli, command);
  addDshCommand(cli, command);
  return command;
}
