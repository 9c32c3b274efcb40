import { z } from "zod";
import type { AuditRecord } from "../model/audit.ts";
import { ROLES, SCOPES } from "../model/caller.ts";
import { AgentName, Label } from "../model/fields.ts";
import { TypedName } from "../model/operator-names.ts";
import { contract, listOf, pageOf, type RoutesOf } from "./contract.ts";
import { IdParams, KeyCursor, Limit, query } from "./parameters.ts";
import { NewOperator, PasswordChange } from "./session.ts";

export const KeyRequest = z.strictObject({
  scopes: z.array(z.enum(SCOPES)).min(1),
  agent: AgentName.nullish().describe("Confines the key to this agent"),
  name: AgentName.nullish().describe("A note on what the key is for"),
});
export type KeyRequest = z.infer<typeof KeyRequest>;

export const ApiKey = z
  .object({
    id: z.string(),
    name: z.string().nullable(),
    scopes: z.array(z.enum(SCOPES)),
    agent: z.string().nullable().describe("Null for every agent"),
    created_at: z.string(),
    revoked_at: z.string().nullable(),
  })
  .meta({ id: "ApiKey" });
export type ApiKey = z.infer<typeof ApiKey>;

const Role = z.enum(ROLES);

export const Operator = z
  .object({
    name: z.string(),
    role: Role,
    single_sign_on: z.boolean().describe("They have no password here, and their groups set their role"),
    created_at: z.string(),
  })
  .meta({ id: "Operator" });
export type Operator = z.infer<typeof Operator>;

const Audited: z.ZodType<AuditRecord> = z
  .object({
    id: z.int(),
    at: z.string(),
    actor: z
      .string()
      .describe("An operator's name, or `key:ID`, `cli:USER`, `client:ADDRESS`, `service:JOB` or `local:anonymous`"),
    action: z.string(),
    agent: z.string().nullable(),
    subject: z.string().nullable(),
    details: z.record(z.string(), z.unknown()),
  })
  .meta({ id: "AuditRecord" });

const access = "operator";
const params = z.object({ name: TypedName });

export const accessApi = contract("accounts", {
  "GET /v1/keys": {
    access,
    summary: "List keys",
    query: query({ hash: Label.optional().describe("Only the key whose secret has this SHA-256, in hex") }),
    response: listOf(ApiKey),
  },
  "POST /v1/keys": {
    access,
    summary: "Make a key, which is shown once",
    body: KeyRequest,
    status: 201,
    response: ApiKey.extend({ key: z.string().describe("The secret, of which only a hash is stored") }),
  },
  "DELETE /v1/keys/:id": { access, summary: "Revoke a key", params: IdParams },
  "GET /v1/operators": { access, summary: "List those who have a role in this project", response: listOf(Operator) },
  "POST /v1/operators": {
    access,
    summary: "Add an operator",
    body: NewOperator.extend({ role: Role.default("admin") }),
    status: 201,
    response: Operator,
  },
  "PUT /v1/operators/:name/role": {
    access,
    summary: "Set an operator's role in this project, which holds at once",
    description: "Only an admin of `default` can bring in an operator of another project.",
    params,
    body: z.strictObject({ role: Role }),
  },
  "DELETE /v1/operators/:name": {
    access,
    summary: "Remove another operator from this project, and their account with their last role",
    params,
    query: query({ everywhere: z.stringbool().optional().describe("From every project; for an admin of `default`") }),
  },
  "POST /v1/operators/:name/password": {
    access,
    summary: "Set an operator's password, which ends all their sign-ins",
    description: "Only an admin of `default` can set that of an operator who has a role in another project.",
    params,
    body: PasswordChange,
  },
  "GET /v1/audit": {
    access: "read",
    summary: "Who did what and when, newest first",
    query: query({
      agent: Label.optional().describe("Its entries, and those that apply to all agents"),
      action: Label.optional(),
      limit: Limit,
      cursor: KeyCursor,
    }),
    response: pageOf(Audited),
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof accessApi> {}
}
