import { Command } from "commander";
import type { Operator } from "../../../api/access.ts";
import { print, table } from "../../../lib/terminal/output.ts";
import { normalName, OperatorName } from "../../../model/operator-names.ts";
import { type ApiOptions, withApiOptions, withOperatorOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import type { AccessStores } from "../gate.ts";
import { asOwner } from "./key.ts";
import { type AuthorityOptions, askAuthority, onService } from "./operator-authority.ts";

function create(cli: Cli<AccessStores>, typed: string, options: AuthorityOptions): Promise<Operator> {
  const { data: name, error } = OperatorName.safeParse(typed);
  if (error) throw new Error(`the name ${error.issues[0]?.message}`);
  if (options.url) {
    return onService(cli, options, async (api, newPassword) =>
      api.call("POST /v1/operators", { body: { name, password: await newPassword() } }),
    );
  }
  const add = async (store: AccessStores): Promise<Operator> => {
    const [authority, newPassword] = await askAuthority(store, options);
    return store.operators.add({ name, password: await newPassword() }, authority);
  };
  return cli.store(options, add, { creates: true });
}

/** Sets an operator's password or removes them, and gives their name. */
function change(
  cli: Cli<AccessStores>,
  what: "password" | "remove",
  typed: string,
  options: AuthorityOptions,
): Promise<string> {
  if (options.url) {
    return onService(cli, options, async (api, newPassword, current) => {
      const params = { name: typed };
      if (what === "remove") await api.call("DELETE /v1/operators/:name", { params });
      else
        await api.call("POST /v1/operators/:name/password", {
          params,
          body: { current, password: await newPassword() },
        });
      return normalName(typed);
    });
  }
  return cli.store(options, async (store) => {
    const name = await store.operators.require(typed);
    const [authority, newPassword] = await askAuthority(store, options);
    if (what === "remove") await store.operators.remove(name, authority);
    else await store.operators.setPassword(name, await newPassword(), authority);
    return name;
  });
}

export function operatorCommand(cli: Cli<AccessStores>): Command {
  const command = new Command("operator").description("manage the people who may approve releases");
  const guarded = (name: string, description: string): Command =>
    withApiOptions(command.command(name))
      .description(description)
      .argument("<name>")
      .option("--operator <name>", "the operator who allows this, once there is one")
      .option("--password-stdin", "read that operator's password and then any new one from standard input, a line each")
      .option(
        "--recover",
        "when no operator can sign in: only on a terminal with the data; audited, and raises an alert",
      );

  guarded("create", "add an operator").action(async (typed: string, options: AuthorityOptions) => {
    print(options, await create(cli, typed, options), ({ name }) => `Added the operator ${name}`);
  });

  guarded("password", "set an operator's password and end their sign-ins").action(
    async (typed: string, options: AuthorityOptions) => {
      const name = await change(cli, "password", typed, options);
      print(options, { name }, () => `Set the password of ${name}`);
    },
  );

  withOperatorOptions(command.command("list"))
    .description("list operators")
    .action(async (options: ApiOptions) => {
      const { items } = await asOwner(cli, options)(options, (api) => api.call("GET /v1/operators"));
      const rows = items.map(({ name, created_at }) => [name, created_at]);
      print(options, { items }, () => table(["NAME", "CREATED"], rows));
    });

  guarded("remove", "remove an operator and end their sign-ins").action(
    async (typed: string, options: AuthorityOptions) => {
      const name = await change(cli, "remove", typed, options);
      print(options, { name, removed: true }, () => `Removed ${name}`);
    },
  );

  return command;
}
