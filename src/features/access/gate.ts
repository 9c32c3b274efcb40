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
import { projectInKey } from "../../model/projects.ts";
import type { KeyStore } from "./keys.ts";
import { isLocalRequest } from "./loopback.ts";
import type { OperatorStore } from "./operators.ts";
import type { SessionStore } from "./sessions.ts";

export interface AccessStores {
  project: string;
  keys: KeyStore;
  operators: OperatorStore;
  sessions: SessionStore;
  audit: AuditStore;
  projects: { list(): Promise<{ name: string }[]> };
}

/** A browser's sign-in cookies, and whether the request would change anything. */
export interface SessionClaim {
  tokens: string[];
  isChange: boolean;
}

const LOCAL: Caller = { type: "local", name: "local:anonymous", agent: null };

const secretIn = ({ authorization = "" }: IncomingHttpHeaders): string | undefined =>
  /^Bearer +(\S+)$/i.exec(authorization)?.[1];

function admitKey(key: ApiKey & { project: string }, need: Need, project: string): Caller {
  if (key.revoked_at) throw new Refusal("unauthenticated", "this key was revoked");
  if (key.project !== project) throw new Refusal("forbidden", `this key belongs to the project ${key.project}`);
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
    const secret = secretIn(headers);
    const key = secret === undefined ? undefined : await this.#stores.keys.find(hashSecret(secret));
    if (key) return admitKey(key, need, this.#project);

    const session = claim && (await this.#stores.sessions.find(claim.tokens));
    if (session) {
      if (claim.isChange && hashSecret(String(headers[CSRF_HEADER])) !== session.csrf_hash) {
        throw new Refusal("forbidden", `a change needs the ${CSRF_HEADER} header from this sign-in; sign in again`);
      }
      const role = await this.#stores.operators.roleIn(session.operator, this.#project);
      requireRole(role, least);
      return { type: "operator", name: session.operator, agent: null, role };
    }

    if (need === "operator") throw new Refusal("unauthenticated", NEEDS_OPERATOR);
    // Some exporters always send a key, such as "Bearer undefined". One that names a project is not meant for this.
    if (!projectInKey(secret) && (await this.isOpen(headers, need))) return LOCAL;
    const problem = secret === undefined ? "sign in, or send a key as Authorization: Bearer" : "this key is not known";
    throw new Refusal("unauthenticated", `${problem}; make one with: spanwheel key create --scope ${need}`);
  }

  /** The project whose gate is to judge a request that names none. */
  async projectOfKey(headers: IncomingHttpHeaders): Promise<string> {
    const secret = secretIn(headers);
    return (secret && (await this.#stores.keys.projectOf(hashSecret(secret)))) || DEFAULT_PROJECT;
  }

  /** Whether the loopback exceptions let this request through without a key. */
  async isOpen(headers: IncomingHttpHeaders, scope: Scope): Promise<boolean> {
    if (this.#project !== DEFAULT_PROJECT || !this.#trustsLoopback || !isLocalRequest(headers)) return false;
    return scope === "ingest" || !((await this.#stores.keys.any()) || (await this.#stores.operators.any()));
  }
}
