import { z } from "zod";
import { Refusal } from "../domain/errors.ts";
import { hashPassword } from "./passwords.ts";
import { hashSecret, newSecret } from "./secrets.ts";

const SETUP_LINK_MS = 24 * 3_600_000;

export const OperatorName = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N}._@+-]{0,127}$/u, "must be up to 128 letters, digits and . _ @ + -");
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

/** Who the audit log should name, and for the first operator over HTTP, the hash of the link's token. */
export interface Authority {
  actor: string;
  setupHash?: string;
}

export interface OperatorStore {
  /** Refuses a name that is taken, or a set-up link that is unknown, expired or spent. Any new operator spends every link. */
  add(name: string, passwordHash: string, authority: Authority): Promise<Operator>;
  list(): Promise<Operator[]>;
  passwordHash(name: string): Promise<string | undefined>;
  /** Both end the operator's sessions, and are false if there is no such operator. */
  setPassword(name: string, passwordHash: string, actor: string): Promise<boolean>;
  remove(name: string, actor: string): Promise<boolean>;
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
  /** Counts an attempt against each subject, unless one already has its `limit` since `since`; then returns false. */
  takeAttempt(limits: { subject: string; limit: number }[], since: number): Promise<boolean>;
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
