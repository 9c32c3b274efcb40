import { Command } from "commander";
import type { LedgerEntry } from "../../api/ledger.ts";
import { allItems } from "../../api/pages.ts";
import { print, table } from "../../lib/terminal/output.ts";
import { type ApiOptions, agentName, withApiOptions } from "../command-options.ts";
import type { Cli } from "../feature.ts";

const describe = ({ items }: { items: LedgerEntry[] }): string =>
  table(
    ["ID", "MADE", "AGENT", "OF", "SOURCES", "ERASED SINCE", "MODELS"],
    items.map(({ id, created_at, agent, name, sources, erased, models }) => [
      id,
      created_at.slice(0, 10),
      agent,
      name,
      sources,
      erased,
      models.map((model) => model.name).join(", ") || null,
    ]),
  );

export function ledgerCommand(cli: Cli): Command {
  const command = new Command("ledger").description("show which turns went into which export or model");

  withApiOptions(command.command("list", { isDefault: true }))
    .description("list exports and trainings, newest first")
    .option("--agent <name>", "those of this agent", agentName)
    .option("--turn <id>", "those that this turn went into")
    .action(async (options: ApiOptions & { agent?: string; turn?: string }) => {
      const filter = { agent: options.agent, trajectory_id: options.turn };
      const { items } = await cli.api(options, (api) =>
        allItems((page) => api.call("GET /v1/ledger", { query: { ...filter, ...page } })),
      );
      print(options, { items }, describe);
    });

  withApiOptions(command.command("show"))
    .description("list the turns and tasks that went into one")
    .argument("<id>", "of an export or a training")
    .action(async (id: string, options: ApiOptions) => {
      const { items } = await cli.api(options, (api) =>
        allItems((query) => api.call("GET /v1/ledger/:id/sources", { params: { id }, query })),
      );
      const rows = items.map((source) => [source.id, source.agent]);
      print(options, { items }, () => table(["SOURCE", "AGENT"], rows));
    });
  return command;
}
