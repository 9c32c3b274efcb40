import { Command } from "commander";
import { packageVersion } from "../../lib/version.ts";
import { features } from "../store.ts";
import { cli } from "./connection.ts";
import { demoCommand } from "./demo.ts";
import { serveCommand } from "./serve.ts";

export function buildProgram(): Command {
  const program = new Command("spanwheel")
    .description("Records what AI agents' tools really did.")
    .version(packageVersion())
    .configureHelp({ sortSubcommands: true });
  program.addCommand(serveCommand()).addCommand(demoCommand());
  for (const command of features.flatMap(({ commands = [] }) => commands)) program.addCommand(command(cli));
  return program;
}
