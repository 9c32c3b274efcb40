import { Command } from "commander";
import { integerBetween } from "./arguments.ts";
import { type DataOptions, withDataOptions, withExistingStore } from "./data.ts";
import { print, table } from "./output.ts";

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
