import { setTimeout as sleep } from "node:timers/promises";
import { ATTEMPT_WINDOW_MS } from "../../api/errors.ts";
import { Refusal } from "../../lib/errors.ts";
import { hashSecret } from "../../lib/random-secret.ts";
import { normalName } from "../../model/operator-names.ts";
import type { ClientAddress } from "./client-address.ts";
import type { AccessStores } from "./gate.ts";

const ATTEMPTS_PER_NAME = 5;
const ATTEMPTS_PER_ADDRESS = 30;
const AUDITED_UNKNOWN_NAMES = 10;
const SHARED_PAUSE_MS = 1000;

/** What was typed as an unknown name may be a password, so it is counted under too few bits to find it by. */
const subjectOf = (name: string | undefined, typed: string): string =>
  name === undefined ? `unknown:${hashSecret(normalName(typed)).slice(0, 4)}` : `name:${name}`;

/** The log can never be pruned. An account's own limit bounds its entries, and unknown names share one. */
async function auditFailure(stores: AccessStores, name: string | undefined, { address }: ClientAddress): Promise<void> {
  if (name === undefined && (await stores.sessions.takeAttempt({ subject: "audit", limit: AUDITED_UNKNOWN_NAMES })))
    return;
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
  client: ClientAddress,
): Promise<string> {
  const name = await stores.operators.find(typed);
  const ofName = { subject: subjectOf(name, typed), limit: ATTEMPTS_PER_NAME };
  const ofAddress = { subject: `address:${client.address}`, limit: ATTEMPTS_PER_ADDRESS };
  const verified = async (): Promise<string | undefined> => {
    const isRight = await stores.operators.hasPassword(name, password);
    await (isRight ? stores.sessions.forgive(ofName.subject, ofAddress.subject) : auditFailure(stores, name, client));
    return isRight ? name : undefined;
  };

  // Attempts are counted before the check, so that guesses sent at the same time cannot outrun a limit.
  const blocked = await stores.sessions.takeAttempt(ofAddress, ofName);
  if (!blocked) {
    const operator = await verified();
    if (operator) return operator;
    throw new Refusal("unauthenticated", "the name or the password is wrong");
  }
  if (blocked === ofAddress.subject && client.mayBeShared) {
    // Others behind the same proxy get in under their account's own limit. Unknown names cost no hash here, and the
    // pause keeps that from showing.
    const pause = sleep(SHARED_PAUSE_MS);
    const operator = name && !(await stores.sessions.takeAttempt(ofName)) && (await verified());
    if (operator) return operator;
    await pause;
  }
  throw new Refusal("rate_limited", `too many failed sign-ins; try again in ${ATTEMPT_WINDOW_MS / 60_000} minutes`);
}
