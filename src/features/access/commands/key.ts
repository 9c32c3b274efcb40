import { Command } from "commander";
import { KeyRequest } from "../../../api/access.ts";
import { commaList } from "../../../lib/terminal/arguments.ts";
import { print, table } from "../../../lib/terminal/output.ts";
import { SCOPES } from "../../../model/caller.ts";
import { type ApiOptions, withOperatorOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";

/** Whoever holds the data may manage keys and list operators. A service lets only an operator do so. */
export const asOwner = (cli: Cli, { url }: ApiOptions): Cli["api"] => (url ? cli.asOperator : cli.api);

export function keyCommand(cli: Cli): Command {
  const command = new Command("key").description("make, list and revoke API keys");

  withOperatorOptions(command.command("create"))
    .description("make a key, which is shown once")
    .requiredOption("--scope <scopes>", `any of ${SCOPES.join(",")}`, commaList)
    .option("--agent <name>", "confine the key to one agent")
    .option("--name <text>", "a note on what the key is for")
    .action(async (options: ApiOptions & { scope: string[]; agent?: string; name?: string }) => {
      const body = KeyRequest.parse({ scopes: options.scope, agent: options.agent, name: options.name });
      const made = await asOwner(cli, options)(options, (api) => api.call("POST /v1/keys", { body }), {
        creates: true,
      });
      print(options, made, ({ key }) => key);
    });

  withOperatorOptions(command.command("list"))
    .description("list keys, without their secrets")
    .action(async (options: ApiOptions) => {
      const { items } = await asOwner(cli, options)(options, (api) => api.call("GET /v1/keys"));
      const rows = items.map((key) => [key.id, key.name, key.scopes.join(), key.agent, key.created_at, key.revoked_at]);
      print(options, { items }, () => table(["ID", "NAME", "SCOPES", "AGENT", "CREATED", "REVOKED"], rows));
    });

  withOperatorOptions(command.command("revoke"))
    .description("revoke a key at once")
    .argument("<id>")
    .action(async (id: string, options: ApiOptions) => {
      await asOwner(cli, options)(options, (api) => api.call("DELETE /v1/keys/:id", { params: { id } }));
      print(options, { id, revoked: true }, () => `Revoked ${id}`);
    });

  return command;
}
