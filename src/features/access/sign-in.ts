import { setTimeout as sleep } from "node:timers/promises";
import { ATTEMPT_WINDOW_MS } from "../../api/errors.ts";
import { Refusal } from "../../lib/errors.ts";
import { hashSecret, newSecret } from "../../lib/random-secret.ts";
import { normalName } from "../../model/operator-names.ts";
import type { Client } from "./client.ts";
import type { AccessStores } from "./gate.ts";
import { findOperator } from "./operators.ts";
import { verifyPassword } from "./passwords.ts";

export const SESSION_MS = 12 * 3_600_000;
export const ATTEMPTS_PER_NAME = 5;
export const ATTEMPTS_PER_ADDRESS = 30;
export const AUDITED_UNKNOWN_NAMES = 10;
const SHARED_PAUSE_MS = 1000;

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

/** What was typed as an unknown name may be a password, so it is counted under too few bits to find it by. */
const subjectOf = (name: string | undefined, typed: string): string =>
  name === undefined ? `unknown:${hashSecret(normalName(typed)).slice(0, 4)}` : `name:${name}`;

/** Attempts are counted before the check, so that guesses sent at the same time cannot outrun a limit. Gives the subject that is blocked. */
const take = (
  { sessions }: AccessStores,
  ...limits: { subject: string; limit: number }[]
): Promise<string | undefined> => sessions.takeAttempt(limits, Date.now() - ATTEMPT_WINDOW_MS);

/** The log can never be pruned. An account's own limit bounds its entries, and unknown names share one. */
async function auditFailure(stores: AccessStores, name: string | undefined, { address }: Client): Promise<void> {
  if (name === undefined && (await take(stores, { subject: "audit", limit: AUDITED_UNKNOWN_NAMES }))) return;
  await stores.audit.add({ actor: `client:${address}`, action: "operator.sign_in_failed", subject: name });
}

/**
 * Gives the operator's stored name. Refuses a wrong password, and any once there have been too many for the name or
 * from the client.
 */
export async function checkPassword(
  stores: AccessStores,
  typed: string,
  password: string,
  client: Client,
): Promise<string> {
  const name = await findOperator(stores.operators, typed);
  const ofName = { subject: subjectOf(name, typed), limit: ATTEMPTS_PER_NAME };
  const ofAddress = { subject: `address:${client.address}`, limit: ATTEMPTS_PER_ADDRESS };
  const verified = async (): Promise<string | undefined> => {
    const isRight = await verifyPassword(password, name && (await stores.operators.passwordHash(name)));
    await (isRight ? stores.sessions.forgive(ofName.subject, ofAddress.subject) : auditFailure(stores, name, client));
    return isRight ? name : undefined;
  };

  const blocked = await take(stores, ofAddress, ofName);
  if (!blocked) {
    const operator = await verified();
    if (operator) return operator;
    throw new Refusal("unauthenticated", "the name or the password is wrong");
  }
  if (blocked === ofAddress.subject && client.mayBeShared) {
    // Others behind the same proxy get in under their account's own limit. Unknown names cost no hash here, and the
    // pause keeps that from showing.
    const pause = sleep(SHARED_PAUSE_MS);
    const operator = name && !(await take(stores, ofName)) && (await verified());
    if (operator) return operator;
    await pause;
  }
  throw new Refusal("rate_limited", `too many failed sign-ins; try again in ${ATTEMPT_WINDOW_MS / 60_000} minutes`);
}
