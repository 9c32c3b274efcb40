import { Refusal } from "../domain/errors.ts";
import type { AccessStores } from "./gate.ts";
import { verifyPassword } from "./passwords.ts";
import { hashSecret, newSecret } from "./secrets.ts";

export const SESSION_MS = 12 * 3_600_000;
export const ATTEMPT_WINDOW_MS = 5 * 60_000;
export const ATTEMPTS_PER_NAME = 5;
export const ATTEMPTS_PER_ADDRESS = 30;

export interface SignIn {
  operator: string;
  /** Goes in the cookie. */
  token: string;
  /**
   * Must accompany every change. It is handed out only here: browsers share a host's cookies between its ports,
   * so another local server could see the cookie, and must not be able to act with it.
   */
  csrf_token: string;
  expires_at: string;
}

export async function startSession({ sessions, audit }: AccessStores, operator: string): Promise<SignIn> {
  const [token, csrf_token] = [newSecret("sws"), newSecret("swc")];
  const expires_at = Date.now() + SESSION_MS;
  await sessions.add(hashSecret(token), { operator, csrf_hash: hashSecret(csrf_token), expires_at });
  await audit.add({ actor: operator, action: "operator.sign_in" });
  return { operator, token, csrf_token, expires_at: new Date(expires_at).toISOString() };
}

/** Refuses a wrong password, and any once there have been too many for the name or from the address. */
export async function checkPassword(
  stores: AccessStores,
  name: string,
  password: string,
  address: string,
): Promise<void> {
  const [ofName, ofAddress] = [`name:${name}`, `address:${address}`];
  const limits = [
    { subject: ofName, limit: ATTEMPTS_PER_NAME },
    { subject: ofAddress, limit: ATTEMPTS_PER_ADDRESS },
  ];
  // Counted before the check, so that guesses sent at the same time cannot outrun the limit.
  if (!(await stores.sessions.takeAttempt(limits, Date.now() - ATTEMPT_WINDOW_MS))) {
    throw new Refusal("rate_limited", `too many failed sign-ins; try again in ${ATTEMPT_WINDOW_MS / 60_000} minutes`);
  }
  if (!(await verifyPassword(password, await stores.operators.passwordHash(name)))) {
    throw new Refusal("unauthenticated", "the name or the password is wrong");
  }
  await stores.sessions.forgive(ofName, ofAddress);
}
