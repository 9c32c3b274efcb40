import type { IncomingHttpHeaders } from "node:http";
import type { ApiKey } from "../../api/access.ts";
import { Refusal } from "../../lib/errors.ts";
import { hashSecret } from "../../lib/random-secret.ts";
import type { AuditStore } from "../../model/audit.ts";
import {
  type Caller,
  CSRF_HEADER,
  DEFAULT_PROJECT,
  defaultRole,
  type LeastRole,
  NEEDS_OPERATOR,
  type Need,
  requireRole,
  type Scope,
} from "../../model/caller.ts";
import type { KeyStore } from "./keys.ts";
import { isLocalRequest } from "./loopback.ts";
import type { OperatorStore } from "./operators.ts";
import type { SessionStore } from "./sessions.ts";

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

const LOCAL: Caller = { type: "local", name: "local:anonymous", agent: null };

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
  readonly #project: string;

  /** `trustsLoopback`: the service is bound to loopback, with no proxy in front, and was not told to require keys. */
  constructor(stores: AccessStores, trustsLoopback: boolean, project = DEFAULT_PROJECT) {
    this.#stores = stores;
    this.#trustsLoopback = trustsLoopback;
    this.#project = project;
  }

  /** A person's role is read for each request, so that a change to it holds at once, on every replica. */
  async admit(
    headers: IncomingHttpHeaders,
    need: Need,
    claim?: SessionClaim,
    least: LeastRole = defaultRole(need),
  ): Promise<Caller> {
    const secret = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
    const key = secret === undefined ? undefined : await this.#stores.keys.find(hashSecret(secret));
    if (key) return admitKey(key, need);

    const session = claim && (await this.#stores.sessions.find(claim.tokens));
    if (session) {
      if (claim.isChange && hashSecret(String(headers[CSRF_HEADER])) !== session.csrf_hash) {
        throw new Refusal("forbidden", `a change needs the ${CSRF_HEADER} header from this sign-in; sign in again`);
      }
      requireRole(await this.#stores.operators.roleIn(session.operator, this.#project), least);
      return { type: "operator", name: session.operator, agent: null };
    }

    if (need === "operator") throw new Refusal("unauthenticated", NEEDS_OPERATOR);
    // An unknown key counts as none: some exporters always send one, such as "Bearer undefined".
    if (await this.isOpen(headers, need)) return LOCAL;
    const problem = secret === undefined ? "sign in, or send a key as Authorization: Bearer" : "this key is not known";
    throw new Refusal("unauthenticated", `${problem}; make one with: spanwheel key create --scope ${need}`);
  }

  /** Whether the loopback exceptions let this request through without a key. */
  async isOpen(headers: IncomingHttpHeaders, scope: Scope): Promise<boolean> {
    if (!this.#trustsLoopback || !isLocalRequest(headers)) return false;
    return scope === "ingest" || !((await this.#stores.keys.any()) || (await this.#stores.operators.any()));
  }
}
