import type { FastifyRequest } from "fastify";
import { z } from "zod";
import { createOperator, NewOperator, OperatorName } from "../../access/operators.ts";
import { hashSecret } from "../../access/secrets.ts";
import { checkPassword, startSession } from "../../access/sign-in.ts";
import { Refusal } from "../../domain/errors.ts";
import type { App, Context } from "../context.ts";
import { clearSessionCookie, sessionClaim, setSessionCookie } from "../session-cookie.ts";

const Credentials = z.strictObject({ name: OperatorName, password: z.string().max(1024) });
const Setup = NewOperator.extend({ token: z.string().max(200) });

export interface SessionView {
  operator: string | null;
  expires_at: string | null;
  has_operator: boolean;
  /** Whether this caller may read without signing in. */
  open: boolean;
  /** Also in the settings, which the sign-in page cannot read. */
  demo: boolean;
}

export function sessionRoutes(app: App, { store, gate, publicUrl, ui }: Context): void {
  const tags = ["sign-in"];
  const config = { access: "public" } as const;

  /** These routes have no CSRF token yet to show that a request comes from our own page. */
  const onRequest = async ({ headers: { origin, host } }: FastifyRequest): Promise<void> => {
    if (origin === undefined || origin === publicUrl || URL.parse(origin)?.host === host) return;
    throw new Refusal("forbidden", "sign in from this service's own page; behind a proxy, start it with --public-url");
  };

  app.get(
    "/v1/session",
    { config, schema: { tags, summary: "Who is signed in, and whether anyone needs to be" } },
    async (request): Promise<SessionView> => {
      const claim = sessionClaim(request);
      const session = claim && (await store.sessions.find(hashSecret(claim.token)));
      return {
        operator: session?.operator ?? null,
        expires_at: session ? new Date(session.expires_at).toISOString() : null,
        has_operator: await store.operators.any(),
        open: await gate.isOpen(request.headers, "read"),
        demo: ui.demo ?? false,
      };
    },
  );

  const signingIn = {
    tags,
    summary: "Sign in: sets a cookie and returns the token that changes need",
    body: Credentials,
  };
  app.post("/v1/session", { config, onRequest, schema: signingIn }, async ({ body, ip }, reply) => {
    await checkPassword(store, body.name, body.password, ip);
    return setSessionCookie(reply, await startSession(store, body.name), publicUrl);
  });

  app.delete("/v1/session", { config, onRequest, schema: { tags, summary: "Sign out" } }, async (request, reply) => {
    const claim = sessionClaim(request);
    if (claim) await store.sessions.remove(hashSecret(claim.token));
    return clearSessionCookie(reply).code(204).send();
  });

  const settingUp = { tags, summary: "Make the first operator with the link's token, and sign in", body: Setup };
  app.post("/v1/setup", { config, onRequest, schema: settingUp }, async ({ body: { token, ...operator } }, reply) => {
    await createOperator(store.operators, operator, { actor: operator.name, setupHash: hashSecret(token) });
    return setSessionCookie(reply.code(201), await startSession(store, operator.name), publicUrl);
  });
}
