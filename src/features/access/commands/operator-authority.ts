// Who vouches for a change to the operators. A shell alone does not, since an agent may have one.
import type { Client } from "../../../api/client.ts";
import { Password } from "../../../api/session.ts";
import { ask, askPassword } from "../../../lib/terminal/ask.ts";
import { localActor } from "../../../lib/terminal/local-actor.ts";
import type { ApiOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import type { Authority } from "../authority.ts";
import type { AccessStores } from "../gate.ts";
import { checkPassword } from "../sign-in.ts";

export type AuthorityOptions = ApiOptions & { recover?: boolean };
export type NewPassword = () => Promise<string>;

const NEEDS_OPERATOR =
  "this needs an operator's password: pass --operator NAME and --password-stdin, or run it on a terminal. " +
  "If nobody can sign in, add --recover on a terminal";

/** `piped` is what is left of standard input, under `--password-stdin`. */
async function askNewPassword(piped?: string): Promise<string> {
  if (piped === "") throw new Error("standard input ended before the new password, which goes on a line of its own");
  const password = piped ?? (await askPassword({}, "New password (12 characters or more): "));
  const { error } = Password.safeParse(password);
  if (error) throw new Error(`the password ${error.issues[0]?.message}`);
  if (piped === undefined && (await askPassword({}, "Again: ")) !== password) throw new Error("the passwords differ");
  return password;
}

async function askOperator(
  options: ApiOptions,
): Promise<{ operator: string; password: string; newPassword: NewPassword }> {
  if (!process.stdin.isTTY && !(options.operator && options.passwordStdin)) throw new Error(NEEDS_OPERATOR);
  const [own, ...rest] = options.passwordStdin ? (await askPassword(options)).split(/\r?\n/) : [];
  return {
    operator: options.operator ?? (await ask("Your operator name: ", "--operator")),
    password: own ?? (await askPassword({}, "Your password: ")),
    newPassword: () => askNewPassword(options.passwordStdin ? rest.join("\n") : undefined),
  };
}

/** With the data at hand, the first operator needs nobody's password, and nor does a recovery. No route allows either. */
export async function askAuthority(store: AccessStores, options: AuthorityOptions): Promise<[Authority, NewPassword]> {
  const [actor, where] = [localActor(), { project: store.project, log: store.audit }];
  if (!(await store.operators.any())) {
    const piped = options.passwordStdin ? await askPassword(options) : undefined;
    return [{ ...where, actor, isFirst: true }, () => askNewPassword(piped)];
  }
  if (options.recover) {
    if (!process.stdin.isTTY || !process.stderr.isTTY || options.passwordStdin)
      throw new Error("--recover works only on a terminal, and without --password-stdin");
    console.error("This recovery is written to the audit log, and the other operators are alerted.");
    return [{ ...where, actor, isRecovery: true }, askNewPassword];
  }
  const { operator, password, newPassword } = await askOperator(options);
  return [
    { ...where, actor: await checkPassword(store, operator, password, { address: actor, mayBeShared: true }) },
    newPassword,
  ];
}

/** Signs in to the service at `--url`. */
export async function onService<T>(
  cli: Cli,
  options: AuthorityOptions,
  use: (api: Client, newPassword: NewPassword, current: string) => Promise<T>,
): Promise<T> {
  if (options.recover) throw new Error("--recover needs the data at hand: run it there, without --url");
  const { operator, password, newPassword } = await askOperator(options);
  return cli.asOperator({ ...options, operator, password }, (api) => use(api, newPassword, password));
}
