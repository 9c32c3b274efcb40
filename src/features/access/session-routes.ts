import type { FastifyReply, FastifyRequest } from "fastify";
import { type App, serve } from "../../api/server.ts";
import { sessionApi } from "../../api/session.ts";
import { Refusal } from "../../lib/errors.ts";
import { isoOf } from "../../lib/time.ts";
import { DEFAULT_PROJECT, isAtLeast } from "../../model/caller.ts";
import type { Context } from "../feature.ts";
import { addressOf } from "./client-address.ts";
import { type AccessStores, Gate } from "./gate.ts";
import { clearSessionCookie, sessionClaim, setSessionCookie } from "./session-cookie.ts";
import { checkPassword } from "./sign-in.ts";

export function sessionRoutes(app: App, context: Context<AccessStores>): void {
  const { store, publicUrl, trustsLoopback, demo = false, project = DEFAULT_PROJECT } = context;

  // The public routes have no CSRF token yet to show that a change comes from our own page.
  app.addHook("onRequest", async (request) => {
    if (request.routeOptions.config.access !== "public" || !sessionClaim(request).isChange) return;
    const { origin, host } = request.headers;
    if (origin === undefined || origin === publicUrl || URL.parse(origin)?.host === host) return;
    throw new Refusal("forbidden", "sign in from this service's own page; behind a proxy, start it with --public-url");
  });

  async function endSession(request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const session = await store.sessions.find(sessionClaim(request).tokens);
    if (!session) return;
    await store.sessions.end(session);
    clearSessionCookie(reply, session.token);
  }

  serve(app, sessionApi, {
    "GET /v1/session": async (request) => {
      const session = await store.sessions.find(sessionClaim(request).tokens);
      const role = session && (await store.operators.roleIn(session.operator, project));
      const refused = session ? [...app.leastRoles].filter(([, least]) => !isAtLeast(role, least)) : [];
      return {
        operator: session?.operator ?? null,
        role: role ?? null,
        refused: refused.map(([name]) => name),
        expires_at: session ? isoOf(session.expires_at) : null,
        has_operator: await store.operators.any(),
        open: await new Gate(store, trustsLoopback, project).isOpen(request.headers, "read"),
        demo,
      };
    },
    "POST /v1/session": async (request, reply) => {
      const name = await checkPassword(store, request.body.name, request.body.password, addressOf(request));
      // An earlier sign-in's cookie may have another name, and would hide the new one.
      await endSession(request, reply);
      return setSessionCookie(reply, await store.sessions.start(name), context);
    },
    "DELETE /v1/session": endSession,
    "POST /v1/session/password": async (request) => {
      const { body, caller } = request;
      await checkPassword(store, caller.name, body.current, addressOf(request));
      await store.operators.setPassword(caller.name, body.password, { actor: caller.name });
    },
    "POST /v1/setup": async ({ body }, reply) => {
      await store.operators.add(body, { actor: body.name, isFirst: true, setupToken: body.token });
      return setSessionCookie(reply, await store.sessions.start(body.name), context);
    },
  });
}
