import { z } from "zod";
import { TypedName } from "../model/operator-names.ts";
import { contract, type RoutesOf } from "./contract.ts";

export const SessionView = z.object({
  operator: z.string().nullable(),
  expires_at: z.string().nullable(),
  has_operator: z.boolean(),
  open: z.boolean().describe("Whether this caller may read without signing in"),
  demo: z.boolean().describe("Also in the settings, which the sign-in page cannot read"),
});
export type SessionView = z.infer<typeof SessionView>;

export const sessionApi = contract("sign-in", {
  "GET /v1/session": {
    access: "public",
    summary: "Who is signed in, and whether anyone needs to be",
    response: SessionView,
  },
  "POST /v1/session": {
    access: "public",
    summary: "Sign in: sets a cookie and returns the token that changes need",
    body: z.strictObject({ name: TypedName, password: z.string().max(1024) }),
    response: z.looseObject({ csrf_token: z.string() }),
  },
  "DELETE /v1/session": { access: "public", summary: "Sign out" },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof sessionApi> {}
}
