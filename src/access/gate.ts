import type { IncomingHttpHeaders } from "node:http";
import { Refusal } from "../domain/errors.ts";
import type { AuditStore } from "./audit.ts";
import type { ApiKey, KeyStore, Scope } from "./keys.ts";
import { isLocalRequest } from "./loopback.ts";
import type { OperatorStore, Session, SessionStore } from "./operators.ts";
import { hashSecret } from "./secrets.ts";

export interface OperatorCaller {
  type: "operator";
  name: string;
  agent: null;
}

interface ProgramCaller {
  type: "key" | "local";
  name: string;
  /** The one agent that the caller may see and act for, or null for all. */
  agent: string | null;
}

/** `name` is how the audit log knows the caller. */
export type Caller = OperatorCaller | ProgramCaller;

/** A scope, which an operator also has, or an operator and nobody else. */
export type Need = Scope | "operator";

export interface AccessStores {
  keys: KeyStore;
  operators: OperatorStore;
  sessions: SessionStore;
  audit: AuditStore;
}

/** A browser's sign-in cookies, and whether the request would change anything. */
export interface SessionClaim {
  tokens: string[];
  isChange: boolean;
}

export const CSRF_HEADER = "x-csrf-token";
const LOCAL: Caller = { type: "local", name: "local:anonymous", agent: null };
const NEEDS_OPERATOR = "only a signed-in operator may do this";

function admitKey(key: ApiKey, need: Need): Caller {
  if (key.revoked_at) throw new Refusal("unauthenticated", "this key was revoked");
  if (need === "operator") throw new Refusal("forbidden", `${NEEDS_OPERATOR}; no key can`);
  if (!key.scopes.includes(need)) throw new Refusal("forbidden", `this key lacks the scope "${need}"`);
  return { type: "key", name: `key:${key.id}`, agent: key.agent };
}

/** Decides who a request comes from and whether they may do what it asks, for every transport. */
export class Gate {
  readonly #stores: AccessStores;
  readonly #trustsLoopback: boolean;

  /** `trustsLoopback`: the service is bound to loopback, with no proxy in front, and was not told to require keys. */
  constructor(stores: AccessStores, trustsLoopback: boolean) {
    this.#stores = stores;
    this.#trustsLoopback = trustsLoopback;
  }

  async admit(headers: IncomingHttpHeaders, need: Need, claim?: SessionClaim): Promise<Caller> {
    const secret = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
    const key = secret === undefined ? undefined : await this.#stores.keys.find(hashSecret(secret));
    if (key) return admitKey(key, need);

    const session = claim && (await this.sessionOf(claim));
    if (session) {
      if (claim.isChange && hashSecret(String(headers[CSRF_HEADER])) !== session.csrf_hash) {
        throw new Refusal("forbidden", `a change needs the ${CSRF_HEADER} header from this sign-in; sign in again`);
      }
      return { type: "operator", name: session.operator, agent: null };
    }

    if (need === "operator") throw new Refusal("unauthenticated", NEEDS_OPERATOR);
    // An unknown key counts as none: some exporters always send one, such as "Bearer undefined".
    if (await this.isOpen(headers, need)) return LOCAL;
    const problem = secret === undefined ? "sign in, or send a key as Authorization: Bearer" : "this key is not known";
    throw new Refusal("unauthenticated", `${problem}; make one with: spanwheel key create --scope ${need}`);
  }

  async sessionOf({ tokens }: SessionClaim): Promise<(Session & { token: string }) | undefined> {
    for (const token of tokens) {
      const session = await this.#stores.sessions.find(hashSecret(token));
      if (session) return { ...session, token };
    }
    return undefined;
  }

  /** Whether the loopback exceptions let this request through without a key. */
  async isOpen(headers: IncomingHttpHeaders, scope: Scope): Promise<boolean> {
    if (!this.#trustsLoopback || !isLocalRequest(headers)) return false;
    return scope === "ingest" || !((await this.#stores.keys.any()) || (await this.#stores.operators.any()));
  }
}

export function operatorOf(caller: Caller): OperatorCaller {
  if (caller.type !== "operator") throw new Refusal("forbidden", NEEDS_OPERATOR);
  return caller;
}

/** The agent that a request is about: the one it names, which a bound key may not choose, else the key's own. */
export function agentFor<Named extends string | undefined>(caller: Caller, named: Named): Named | string {
  if (caller.agent !== null && named !== undefined && named !== caller.agent) {
    throw new Refusal("forbidden", `this key is bound to the agent "${caller.agent}"`);
  }
  return caller.agent ?? named;
}

/** `confinedTo` is a caller's agent, or null for all. */
export const maySee = (confinedTo: string | null, agent: string | null): boolean =>
  confinedTo === null || confinedTo === agent;

/** What belongs to another agent is as absent as what does not exist. */
export function requireVisible<T extends { agent: string | null }>(
  found: T | undefined,
  confinedTo: string | null,
  noun: string,
): T {
  if (!found || !maySee(confinedTo, found.agent)) throw new Refusal("not_found", `there is no such ${noun}`);
  return found;
}

export function refuseBound(caller: Caller): void {
  if (caller.agent !== null) throw new Refusal("forbidden", "this concerns every agent, and the key is bound to one");
}
