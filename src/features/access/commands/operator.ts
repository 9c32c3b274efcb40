import { Argument, Command, Option } from "commander";
import type { Operator } from "../../../api/access.ts";
import type { Client } from "../../../api/client.ts";
import { print, table } from "../../../lib/terminal/output.ts";
import { ROLES, type Role } from "../../../model/caller.ts";
import { normalName, OperatorName } from "../../../model/operator-names.ts";
import { type ApiOptions, withApiOptions, withOperatorOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import type { Authority } from "../authority.ts";
import type { AccessStores } from "../gate.ts";
import type { OperatorStore } from "../operators.ts";
import { asOwner } from "./key.ts";
import { type AuthorityOptions, askAuthority, type NewPassword, onService } from "./operator-authority.ts";

type CreateOptions = AuthorityOptions & { role: Role };

function create(cli: Cli<AccessStores>, typed: string, { role, ...options }: CreateOptions): Promise<Operator> {
  const { data: name, error } = OperatorName.safeParse(typed);
  if (error) throw new Error(`the name ${error.issues[0]?.message}`);
  if (options.url) {
    return onService(cli, options, async (api, newPassword) =>
      api.call("POST /v1/operators", { body: { name, role, password: await newPassword() } }),
    );
  }
  const add = async (store: AccessStores): Promise<Operator> => {
    const [authority, newPassword] = await askAuthority(store, options);
    return store.operators.add({ name, role, password: await newPassword() }, authority);
  };
  return cli.store(options, add, { creates: true });
}

interface Change {
  onService(api: Client, newPassword: NewPassword, current: string): Promise<void>;
  onData(operators: OperatorStore, name: string, authority: Authority, newPassword: NewPassword): Promise<void>;
}

/** Changes an operator, and gives their name. */
async function change(cli: Cli<AccessStores>, typed: string, options: AuthorityOptions, how: Change): Promise<string> {
  if (options.url) return onService(cli, options, how.onService).then(() => normalName(typed));
  return cli.store(options, async (store) => {
    const name = await store.operators.require(typed);
    await how.onData(store.operators, name, ...(await askAuthority(store, options)));
    return name;
  });
}

export function operatorCommand(cli: Cli<AccessStores>): Command {
  const command = new Command("operator").description("manage the people who sign in, and their roles");
  const guarded = (name: string, description: string): Command =>
    withApiOptions(command.command(name))
      .description(description)
      .argument("<name>")
      .option("--operator <name>", "the admin who allows this, once there is one")
      .option("--password-stdin", "read that operator's password and then any new one from standard input, a line each")
      .option(
        "--recover",
        "when no operator can sign in: only on a terminal with the data; audited, and raises an alert",
      );

  guarded("create", "add an operator")
    .addOption(new Option("--role <role>", "what they may do").choices(ROLES).default("admin"))
    .action(async (typed: string, options: CreateOptions) => {
      print(options, await create(cli, typed, options), ({ name }) => `Added the operator ${name}`);
    });

  guarded("password", "set an operator's password and end their sign-ins").action(
    async (typed: string, options: AuthorityOptions) => {
      const name = await change(cli, typed, options, {
        onService: async (api, newPassword, current) =>
          api.call("POST /v1/operators/:name/password", {
            params: { name: typed },
            body: { current, password: await newPassword() },
          }),
        onData: async (operators, name, authority, newPassword) =>
          operators.setPassword(name, await newPassword(), authority),
      });
      print(options, { name }, () => `Set the password of ${name}`);
    },
  );

  guarded("role", "set an operator's role, which holds at once")
    .addArgument(new Argument("<role>").choices(ROLES))
    .action(async (typed: string, role: Role, options: AuthorityOptions) => {
      const name = await change(cli, typed, options, {
        onService: (api) => api.call("PUT /v1/operators/:name/role", { params: { name: typed }, body: { role } }),
        onData: (operators, name, authority) => operators.setRole(name, role, authority),
      });
      print(options, { name, role }, () => `Set the role of ${name} to ${role}`);
    });

  withOperatorOptions(command.command("list"))
    .description("list operators")
    .action(async (options: ApiOptions) => {
      const { items } = await asOwner(cli, options)(options, (api) => api.call("GET /v1/operators"));
      const rows = items.map(({ name, role, created_at }) => [name, role, created_at]);
      print(options, { items }, () => table(["NAME", "ROLE", "CREATED"], rows));
    });

  guarded("remove", "remove an operator and end their sign-ins")
    .option("--everywhere", "from every project")
    .action(async (typed: string, { everywhere, ...options }: AuthorityOptions & { everywhere?: boolean }) => {
      const name = await change(cli, typed, options, {
        onService: (api) => api.call("DELETE /v1/operators/:name", { params: { name: typed }, query: { everywhere } }),
        onData: (operators, name, authority) => operators.remove(name, authority, { everywhere }),
      });
      print(options, { name, removed: true }, () => `Removed ${name}`);
    });

  return command;
}
