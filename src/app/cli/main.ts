import { Command } from "commander";
import { ZodError } from "zod";
import { describeIssues } from "../../lib/errors.ts";
import { messageOf } from "../../lib/text.ts";
import { features } from "../features.ts";
import { cli } from "./connection.ts";
import { demoCommand } from "./demo.ts";
import { serveCommand } from "./serve.ts";
import "../../lib/validation-messages.ts";
import { printable } from "../../lib/terminal/output.ts";
import { packageVersion } from "../../lib/version.ts";

const program = new Command("spanwheel")
  .description("Records what AI agents' tools really did.")
  .version(packageVersion());
program.addCommand(serveCommand()).addCommand(demoCommand());
for (const command of features.flatMap(({ commands = [] }) => commands)) program.addCommand(command(cli));

try {
  await program.parseAsync();
} catch (error) {
  console.error(`spanwheel: ${printable(error instanceof ZodError ? describeIssues(error.issues) : messageOf(error))}`);
  process.exitCode = 1;
}
