import { z } from "zod";
import { Refusal } from "../../lib/errors.ts";
import { hashSecret, newSecret } from "../../lib/random-secret.ts";
import { normalName, OperatorName } from "../../model/operator-names.ts";
import { hashPassword } from "./passwords.ts";

const SETUP_LINK_MS = 24 * 3_600_000;

export const Password = z.string().min(12, "must be at least 12 characters").max(1024);
export const NewOperator = z.strictObject({ name: OperatorName, password: Password });

export interface Operator {
  name: string;
  created_at: string;
}

export interface Session {
  operator: string;
  csrf_hash: string;
  expires_at: number;
}

/** Who the audit log should name, and by what right they act if they are no operator. */
export interface Authority {
  actor: string;
  /** Holds only while there has never been an operator. */
  isFirst?: boolean;
  /** The hash of the set-up link's token. */
  setupHash?: string;
  /** Nobody allowed it, so it raises an alert. */
  isRecovery?: boolean;
}

export interface OperatorStore {
  /** Refuses a name that looks like a taken one, or a link that is unknown, expired or spent. Any new operator spends every link. */
  add(name: string, passwordHash: string, authority: Authority): Promise<Operator>;
  list(): Promise<Operator[]>;
  passwordHash(name: string): Promise<string | undefined>;
  /** Both end the operator's sessions, and refuse if there is no such operator. */
  setPassword(name: string, passwordHash: string, authority: Authority): Promise<void>;
  remove(name: string, authority: Authority): Promise<void>;
  /** Whether an operator was ever made; removing the last one does not open the service again. */
  any(): Promise<boolean>;
  addSetupLink(hash: string, expiresAt: number): Promise<void>;
  hasSetupLink(hash: string): Promise<boolean>;
}

export interface SessionStore {
  add(hash: string, session: Session): Promise<void>;
  /** Expired sessions are not found. */
  find(hash: string): Promise<Session | undefined>;
  remove(hash: string): Promise<void>;
  /** Counts an attempt against each subject, unless one already has its `limit` since `since`; then returns the first such. */
  takeAttempt(limits: { subject: string; limit: number }[], since: number): Promise<string | undefined>;
  /** Forgets the name's attempts but only the address's latest, or one account would buy guesses at the others. */
  forgive(name: string, address: string): Promise<void>;
}

export async function createOperator(
  operators: OperatorStore,
  request: z.input<typeof NewOperator>,
  authority: Authority,
): Promise<Operator> {
  const { name, password } = NewOperator.parse(request);
  // Checked before the slow hash too, so that guessing at the link costs the service nothing.
  if (authority.setupHash && !(await operators.hasSetupLink(authority.setupHash))) throw spentLink();
  return operators.add(name, await hashPassword(password), authority);
}

/** The stored name of the operator who is meant. */
export async function findOperator(operators: OperatorStore, typed: string): Promise<string | undefined> {
  const names = (await operators.list()).map(({ name }) => name);
  const [exact, normal] = [typed.trim().toLowerCase(), normalName(typed)];
  return names.find((name) => name === exact) ?? names.find((name) => normalName(name) === normal);
}

export async function requireOperator(operators: OperatorStore, typed: string): Promise<string> {
  const name = await findOperator(operators, typed);
  if (name === undefined) throw new Refusal("not_found", "there is no such operator");
  return name;
}

export async function removeOperator(operators: OperatorStore, name: string, authority: Authority): Promise<void> {
  if (name === authority.actor)
    throw new Refusal("conflict", "another operator must remove you, so that one is always left");
  await operators.remove(name, authority);
}

export const spentLink = (): Refusal =>
  new Refusal(
    "forbidden",
    "this link was used or has expired; restart the service for a new one, or run: spanwheel operator create",
  );

/** The token of a one-time link that makes the first operator; undefined once there has been one. */
export async function issueSetupToken(operators: OperatorStore): Promise<string | undefined> {
  if (await operators.any()) return undefined;
  const token = newSecret("swl");
  await operators.addSetupLink(hashSecret(token), Date.now() + SETUP_LINK_MS);
  return token;
}
