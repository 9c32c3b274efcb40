// Who a request comes from, and what they may see.
import { Refusal } from "../lib/errors.ts";

export const SCOPES = ["ingest", "read", "agent", "worker", "manage"] as const;
export type Scope = (typeof SCOPES)[number];

/** Each may do what those before it may. An owner is an admin of the project `default`, who also runs the service. */
export const ROLES = ["viewer", "reviewer", "admin"] as const;
export type Role = (typeof ROLES)[number];
export type LeastRole = Role | "owner";

export const DEFAULT_PROJECT = "default";

const RANKS: LeastRole[] = [...ROLES, "owner"];
export const isAtLeast = (role: LeastRole | undefined, least: LeastRole): boolean =>
  role !== undefined && RANKS.indexOf(role) >= RANKS.indexOf(least);

/** The least role for a route whose contract names none. */
export const defaultRole = (need: Need): LeastRole => (need === "read" ? "viewer" : "admin");

export function requireRole(role: LeastRole | undefined, least: LeastRole): void {
  if (isAtLeast(role, least)) return;
  const needed = least === "owner" ? `an admin of the project ${DEFAULT_PROJECT}` : `the role ${least}`;
  throw new Refusal(
    "forbidden",
    role ? `this needs ${needed}; your role is ${role}` : "you have no role in this project",
  );
}

export interface OperatorCaller {
  type: "operator";
  name: string;
  agent: null;
  /** In the request's project. Left out by a program that acts as an operator in its own process. */
  role?: LeastRole;
}

interface ProgramCaller {
  type: "key" | "local";
  name: string;
  /** The one agent that the caller may see and act for, or null for all. */
  agent: string | null;
}

/** `name` is how the audit log knows the caller. */
export type Caller = OperatorCaller | ProgramCaller;

/** A scope, which an operator with the right role also has, or an operator and nobody else. */
export type Need = Scope | "operator";

export const CSRF_HEADER = "x-csrf-token";
export const NEEDS_OPERATOR = "only a signed-in operator may do this";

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
