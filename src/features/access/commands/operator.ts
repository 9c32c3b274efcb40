import { Command } from "commander";
import { withExistingStore, withStore } from "../../../app/cli/data.ts";
import { askPassword } from "../../../lib/terminal/ask.ts";
import { print, table } from "../../../lib/terminal/output.ts";
import { OperatorName } from "../../../model/operator-names.ts";
import { type DataOptions, withDataOptions } from "../../command-options.ts";
import { createOperator, Password, removeOperator, requireOperator } from "../operators.ts";
import { hashPassword } from "../passwords.ts";
import { type AuthorityOptions, askAuthority, withAuthorityOptions } from "./operator-authority.ts";

async function askNewPassword(piped: string | undefined): Promise<string> {
  if (piped === "") throw new Error("standard input ended before the new password, which goes on a line of its own");
  const password = piped ?? (await askPassword({}, "New password (12 characters or more): "));
  const { error } = Password.safeParse(password);
  if (error) throw new Error(`the password ${error.issues[0]?.message}`);
  if (piped === undefined && (await askPassword({}, "Again: ")) !== password) throw new Error("the passwords differ");
  return password;
}

export function operatorCommand(): Command {
  const command = new Command("operator").description("manage the people who may approve releases");
  const change = (name: string): Command => withAuthorityOptions(command.command(name)).argument("<name>");

  change("create")
    .description("add an operator")
    .action(async (typed: string, options: AuthorityOptions) => {
      const { data: name, error } = OperatorName.safeParse(typed);
      if (error) throw new Error(`the name ${error.issues[0]?.message}`);
      const operator = await withStore(options, async (store) => {
        const { authority, piped } = await askAuthority(store, options);
        return createOperator(store.operators, { name, password: await askNewPassword(piped) }, authority);
      });
      print(options, operator, () => `Added the operator ${name}`);
    });

  change("password")
    .description("set an operator's password and end their sign-ins")
    .action((typed: string, options: AuthorityOptions) =>
      withExistingStore(options, async (store) => {
        const name = await requireOperator(store.operators, typed);
        const { authority, piped } = await askAuthority(store, options);
        await store.operators.setPassword(name, await hashPassword(await askNewPassword(piped)), authority);
        print(options, { name }, () => `Set the password of ${name}`);
      }),
    );

  withDataOptions(command.command("list"))
    .description("list operators")
    .action(async (options: DataOptions) => {
      const items = await withExistingStore(options, (store) => store.operators.list());
      print(options, { items }, () =>
        table(
          ["NAME", "CREATED"],
          items.map(({ name, created_at }) => [name, created_at]),
        ),
      );
    });

  change("remove")
    .description("remove an operator and end their sign-ins")
    .action((typed: string, options: AuthorityOptions) =>
      withExistingStore(options, async (store) => {
        const name = await requireOperator(store.operators, typed);
        await removeOperator(store.operators, name, (await askAuthority(store, options)).authority);
        print(options, { name, removed: true }, () => `Removed ${name}`);
      }),
    );

  return command;
}
