import { Command } from "commander";
import { withExistingStore, withStore } from "../../../app/cli/data.ts";
import { commaList } from "../../../lib/terminal/arguments.ts";
import { print, table } from "../../../lib/terminal/output.ts";
import { SCOPES, type Scope } from "../../../model/caller.ts";
import { type DataOptions, withDataOptions } from "../../command-options.ts";
import { createKey } from "../keys.ts";

interface CreateOptions extends DataOptions {
  scope: Scope[];
  agent?: string;
  name?: string;
}

export function keyCommand(): Command {
  const command = new Command("key").description("make, list and revoke API keys");

  withDataOptions(command.command("create"))
    .description("make a key, which is shown once")
    .requiredOption("--scope <scopes>", `any of ${SCOPES.join(",")}`, commaList)
    .option("--agent <name>", "confine the key to one agent")
    .option("--name <text>", "a note on what the key is for")
    .action(async (options: CreateOptions) => {
      const { scope: scopes, agent, name } = options;
      print(
        options,
        await withStore(options, (store) => createKey(store.keys, { scopes, agent, name })),
        ({ key }) => key,
      );
    });

  withDataOptions(command.command("list"))
    .description("list keys, without their secrets")
    .action(async (options: DataOptions) => {
      const items = await withExistingStore(options, (store) => store.keys.list());
      const rows = items.map((key) => [
        key.id,
        key.name,
        key.scopes.join(","),
        key.agent,
        key.created_at,
        key.revoked_at,
      ]);
      print(options, { items }, () => table(["ID", "NAME", "SCOPES", "AGENT", "CREATED", "REVOKED"], rows));
    });

  withDataOptions(command.command("revoke"))
    .description("revoke a key at once")
    .argument("<id>")
    .action(async (id: string, options: DataOptions) => {
      if (!(await withExistingStore(options, (store) => store.keys.revoke(id))))
        throw new Error(`there is no key ${id}`);
      print(options, { id, revoked: true }, () => `Revoked ${id}`);
    });

  return command;
}
