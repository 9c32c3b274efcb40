import { Command } from "commander";
import { withExistingStore } from "../../../app/cli/data.ts";
import { integerBetween } from "../../../lib/terminal/arguments.ts";
import { print, table } from "../../../lib/terminal/output.ts";
import { type DataOptions, withDataOptions } from "../../command-options.ts";

export function auditCommand(): Command {
  return withDataOptions(new Command("audit"))
    .description("show who did what and when, newest first")
    .option("--agent <name>", "for this agent, with what applies to all")
    .option("--action <name>", "only this action, such as operator.sign_in_failed")
    .option("--limit <number>", "how many", integerBetween(1, 1e6), 50)
    .action(async (options: DataOptions & { agent?: string; action?: string; limit: number }) => {
      const items = await withExistingStore(options, (store) => store.audit.list(options));
      const rows = items.map(({ at, actor, action, agent, subject, details }) => [
        at,
        actor,
        action,
        agent,
        subject,
        JSON.stringify(details),
      ]);
      print(options, { items }, () => table(["WHEN", "WHO", "DID", "AGENT", "TO", "DETAILS"], rows));
    });
}
