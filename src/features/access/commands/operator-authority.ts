// Who vouches for a change to the operators. A shell alone does not, since an agent may have one.
import type { Command } from "commander";
import type { Store } from "../../../app/store.ts";
import { ask, askPassword } from "../../../lib/terminal/ask.ts";
import { localActor } from "../../../lib/terminal/local-actor.ts";
import { type DataOptions, withDataOptions } from "../../command-options.ts";
import type { Authority } from "../operators.ts";
import { checkPassword } from "../sign-in.ts";

export interface AuthorityOptions extends DataOptions {
  operator?: string;
  passwordStdin?: boolean;
  recover?: boolean;
}

export const withAuthorityOptions = (command: Command): Command =>
  withDataOptions(command)
    .option("--operator <name>", "the operator who allows this, once there is one")
    .option("--password-stdin", "read that operator's password and then any new one from standard input, a line each")
    .option("--recover", "when no operator can sign in: only on a terminal, audited, and raises an alert");

const NEEDS_OPERATOR =
  "this needs an operator's password: pass --operator NAME and --password-stdin, or run it on a terminal. " +
  "If nobody can sign in, add --recover on a terminal";

/** `piped` is what standard input held after the operator's password, under `--password-stdin`. */
export async function askAuthority(
  store: Store,
  options: AuthorityOptions,
): Promise<{ authority: Authority; piped?: string }> {
  const actor = localActor();
  const hasOperator = await store.operators.any();
  if (hasOperator && options.recover) {
    if (!process.stdin.isTTY || !process.stderr.isTTY || options.passwordStdin)
      throw new Error("--recover works only on a terminal, and without --password-stdin");
    console.error("This recovery is written to the audit log, and the other operators are alerted.");
    return { authority: { actor, isRecovery: true } };
  }
  if (hasOperator && !process.stdin.isTTY && !(options.operator && options.passwordStdin))
    throw new Error(NEEDS_OPERATOR);
  const piped = options.passwordStdin ? await askPassword(options) : undefined;
  if (!hasOperator) return { authority: { actor, isFirst: true }, piped };

  const name = options.operator ?? (await ask("Your operator name: ", "--operator"));
  const [own, ...rest] = piped?.split(/\r?\n/) ?? [];
  const password = own ?? (await askPassword({}, "Your password: "));
  const operator = await checkPassword(store, name, password, { address: actor, mayBeShared: true });
  return { authority: { actor: operator }, piped: piped && rest.join("\n") };
}
