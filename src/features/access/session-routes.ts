import type { FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import type { App, Context } from "../../app/context.ts";
import { Refusal } from "../../lib/errors.ts";
import { hashSecret } from "../../lib/random-secret.ts";
import { TypedName } from "../../model/operator-names.ts";
import { clientOf } from "./client.ts";
import { createOperator, NewOperator } from "./operators.ts";
import { clearSessionCookie, sessionClaim, setSessionCookie } from "./session-cookie.ts";
import { checkPassword, startSession } from "./sign-in.ts";

const Credentials = z.strictObject({ name: TypedName, password: z.string().max(1024) });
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

export function sessionRoutes(app: App, context: Context): void {
  const { store, gate, publicUrl, ui } = context;
  const tags = ["sign-in"];
  const config = { access: "public" } as const;

  /** These routes have no CSRF token yet to show that a request comes from our own page. */
  const onRequest = async ({ headers: { origin, host } }: FastifyRequest): Promise<void> => {
    if (origin === undefined || origin === publicUrl || URL.parse(origin)?.host === host) return;
    throw new Refusal("forbidden", "sign in from this service's own page; behind a proxy, start it with --public-url");
  };

  async function endSession(request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const session = await gate.sessionOf(sessionClaim(request));
    if (!session) return;
    await store.sessions.remove(hashSecret(session.token));
    clearSessionCookie(reply, session.token);
  }

  app.get(
    "/v1/session",
    { config, schema: { tags, summary: "Who is signed in, and whether anyone needs to be" } },
    async (request): Promise<SessionView> => {
      const session = await gate.sessionOf(sessionClaim(request));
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
  app.post("/v1/session", { config, onRequest, schema: signingIn }, async (request, reply) => {
    const name = await checkPassword(store, request.body.name, request.body.password, clientOf(request));
    // An earlier sign-in's cookie may have another name, and would hide the new one.
    await endSession(request, reply);
    return setSessionCookie(reply, await startSession(store, name), context);
  });

  app.delete("/v1/session", { config, onRequest, schema: { tags, summary: "Sign out" } }, async (request, reply) => {
    await endSession(request, reply);
    return reply.code(204).send();
  });

  const settingUp = { tags, summary: "Make the first operator with the link's token, and sign in", body: Setup };
  app.post("/v1/setup", { config, onRequest, schema: settingUp }, async ({ body: { token, ...operator } }, reply) => {
    await createOperator(store.operators, operator, {
      actor: operator.name,
      isFirst: true,
      setupHash: hashSecret(token),
    });
    return setSessionCookie(reply.code(201), await startSession(store, operator.name), context);
  });
}
