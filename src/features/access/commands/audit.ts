import { Command } from "commander";
import { allItems } from "../../../api/pages.ts";
import { integerBetween } from "../../../lib/terminal/arguments.ts";
import { print, table } from "../../../lib/terminal/output.ts";
import { type ApiOptions, withApiOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";

export function auditCommand(cli: Cli): Command {
  return withApiOptions(new Command("audit"))
    .description("show who did what and when, newest first")
    .option("--agent <name>", "for this agent, with what applies to all")
    .option("--action <name>", "only this action, such as operator.sign_in_failed")
    .option("--limit <number>", "how many", integerBetween(1, 1e6), 50)
    .action(async (options: ApiOptions & { agent?: string; action?: string; limit: number }) => {
      const { agent, action, limit } = options;
      const { items } = await cli.api(options, (api) =>
        allItems((page) => api.call("GET /v1/audit", { query: { agent, action, ...page } }), limit),
      );
      const rows = items.map((one) => [
        one.at,
        one.actor,
        one.action,
        one.agent,
        one.subject,
        JSON.stringify(one.details),
      ]);
      print(options, { items }, () => table(["WHEN", "WHO", "DID", "AGENT", "TO", "DETAILS"], rows));
    });
}
