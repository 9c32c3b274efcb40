import { Command } from "commander";
import type { Client } from "../../api/client.ts";
import { NewProject } from "../../api/projects.ts";
import { Refusal } from "../../lib/errors.ts";
import { ask } from "../../lib/terminal/ask.ts";
import { print, table } from "../../lib/terminal/output.ts";
import { ownCommand } from "../../lib/terminal/own-command.ts";
import { DEFAULT_PROJECT } from "../../model/caller.ts";
import { asOwner } from "../access/index.ts";
import { type ApiOptions, withOwnerOptions } from "../command-options.ts";
import type { Cli, Use } from "../feature.ts";

/** The name is typed again, since a habit of pressing `y` must not delete a team's data. */
async function confirmDeletion(api: Client, name: string): Promise<void> {
  const { items } = await api.call("GET /v1/projects");
  // The service says what is wrong with these.
  if (name === DEFAULT_PROJECT || !items.some((project) => project.name === name)) return;
  const question = `This deletes all data, keys and roles of ${name} for good. Type its name to go on: `;
  if ((await ask(question, "--yes")).trim() !== name) throw new Refusal("invalid", "nothing was deleted");
}

export function projectCommand(cli: Cli): Command {
  const command = new Command("project").description("make, list and delete projects, which keep teams' data apart");
  const subcommand = (name: string): Command => withOwnerOptions(command.command(name));
  const call = <T>(options: ApiOptions, use: (api: Client) => Promise<T>, how?: Use): Promise<T> =>
    asOwner(cli, options)(options, use, how);

  subcommand("create")
    .description("make an empty project")
    .argument("<name>")
    .action(async (name: string, options: ApiOptions) => {
      const body = NewProject.parse({ name });
      const made = await call(options, (api) => api.call("POST /v1/projects", { body }), { creates: true });
      const next = ownCommand(`key create --project ${name} --scope ingest,read`);
      print(options, made, () => `Made the project ${name}. Make a key for it with: ${next}`);
    });

  subcommand("list")
    .description("list projects")
    .action(async (options: ApiOptions) => {
      const { items } = await call(options, (api) => api.call("GET /v1/projects"));
      const rows = items.map(({ name, created_at }) => [name, created_at]);
      print(options, { items }, () => table(["NAME", "CREATED"], rows));
    });

  subcommand("delete")
    .description("delete a project for good, with its data, keys and roles")
    .argument("<name>")
    .option("--yes", "do not ask")
    .action(async (name: string, options: ApiOptions & { yes?: boolean }) => {
      await call(options, async (api) => {
        if (!options.yes) await confirmDeletion(api, name);
        await api.call("DELETE /v1/projects/:name", { params: { name } });
      });
      print(options, { name, deleted: true }, () => `Deleted the project ${name}`);
    });

  return command;
}
