import { z } from "zod";
import { ROLES } from "../model/caller.ts";
import { OperatorName, TypedName } from "../model/operator-names.ts";
import { contract, type RoutesOf } from "./contract.ts";

const TypedPassword = z.string().max(1024);
export const Password = TypedPassword.min(12, "must be at least 12 characters");
export const NewOperator = z.strictObject({ name: OperatorName, password: Password });
export const PasswordChange = z.strictObject({
  current: TypedPassword.describe("The password of the operator who is signed in"),
  password: Password,
});

export const SessionView = z.object({
  operator: z.string().nullable(),
  role: z
    .enum([...ROLES, "owner"])
    .nullable()
    .describe("In this project. An owner is an admin of `default`"),
  projects: z.array(z.string()).describe("The projects in which this person has a role"),
  refused: z.array(z.string()).describe("The routes that this role may not call, such as `POST /v1/keys`"),
  expires_at: z.string().nullable(),
  has_operator: z.boolean(),
  single_sign_on: z.boolean().describe("Whether the service offers it"),
  open: z.boolean().describe("Whether this caller may read without signing in"),
  demo: z.boolean().describe("Also in the settings, which the sign-in page cannot read"),
});
export type SessionView = z.infer<typeof SessionView>;

export const SignIn = z
  .object({
    operator: z.string(),
    csrf_token: z.string().describe("Every change needs it in `x-csrf-token`. It is handed out only here"),
    expires_at: z.string(),
  })
  .meta({ id: "SignIn" });
export type SignIn = z.infer<typeof SignIn>;

export const sessionApi = contract("sign-in", {
  "GET /v1/session": {
    access: "public",
    summary: "Who is signed in, and whether anyone needs to be",
    response: SessionView,
  },
  "POST /v1/session": {
    access: "public",
    summary: "Sign in: sets a cookie and returns the token that changes need",
    description:
      "It lasts 12 hours. After 5 failures for a name or 30 from an address in 5 minutes, the answer is 429.",
    body: z.strictObject({ name: TypedName, password: TypedPassword }),
    response: SignIn,
  },
  "DELETE /v1/session": { access: "public", summary: "Sign out" },
  "POST /v1/session/password": {
    access: "operator",
    role: "viewer",
    summary: "Change your password, which ends all your sign-ins",
    body: PasswordChange,
  },
  "POST /v1/setup": {
    access: "public",
    summary: "Make the first operator with the link's token, and sign in",
    description: "`spanwheel serve` prints the link while there has been no operator. It works once, within 24 hours.",
    body: NewOperator.extend({ token: z.string().max(200) }),
    status: 201,
    response: SignIn,
  },
});

export const singleSignOnApi = contract("sign-in", {
  "POST /v1/session/sso/start": {
    access: "public",
    summary: "Begin single sign-on",
    response: z.object({
      url: z.string().describe("The provider's page, to send the browser to"),
      attempt: z.string().describe("A secret for the browser to keep until it is back"),
    }),
  },
  "POST /v1/session/sso/finish": {
    access: "public",
    summary: "Sign in with the provider's answer, and take the roles of one's groups",
    body: z.strictObject({
      attempt: z.string().min(32).max(200),
      answer: z.string().max(16_384).describe("The query string with which the browser came back"),
    }),
    response: SignIn,
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof sessionApi>, RoutesOf<typeof singleSignOnApi> {}
}
