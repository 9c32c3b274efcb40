import { type App, serve } from "../../api/server.ts";
import { sessionApi } from "../../api/session.ts";
import { Refusal } from "../../lib/errors.ts";
import { isoOf } from "../../lib/time.ts";
import { isAtLeast } from "../../model/caller.ts";
import type { Context } from "../feature.ts";
import { addressOf } from "./client-address.ts";
import { type AccessStores, Gate } from "./gate.ts";
import { roleIn } from "./roles.ts";
import { endSession, sessionClaim, setSessionCookie } from "./session-cookie.ts";
import { checkPassword } from "./sign-in.ts";

export function sessionRoutes(app: App, context: Context<AccessStores>): void {
  const { store, publicUrl, trustsLoopback, demo = false } = context;

  // The public routes have no CSRF token yet to show that a change comes from our own page.
  app.addHook("onRequest", async (request) => {
    if (request.routeOptions.config.access !== "public" || !sessionClaim(request).isChange) return;
    const { origin, host } = request.headers;
    if (origin === undefined || origin === publicUrl || URL.parse(origin)?.host === host) return;
    throw new Refusal("forbidden", "sign in from this service's own page; behind a proxy, start it with --public-url");
  });

  serve(app, sessionApi, {
    "GET /v1/session": async (request) => {
      const session = await store.sessions.find(sessionClaim(request).tokens);
      const { project } = request;
      const roles = session && (await store.operators.roles(session.operator));
      const role = roles && roleIn(roles, project);
      const refused = session ? [...app.leastRoles].filter(([, least]) => !isAtLeast(role, least)) : [];
      return {
        operator: session?.operator ?? null,
        role: role ?? null,
        projects: roles ? (await store.projects.list()).flatMap(({ name }) => (roleIn(roles, name) ? name : [])) : [],
        refused: [
          ...refused.map(([name]) => name),
          ...(session?.identity ? ["POST /v1/session/password", "POST /v1/operators/:name/password"] : []),
        ],
        expires_at: session ? isoOf(session.expires_at) : null,
        has_operator: await store.operators.any(),
        single_sign_on: context.singleSignOn !== undefined,
        open: await new Gate(store, trustsLoopback, project).isOpen(request.headers, "read"),
        demo,
      };
    },
    "POST /v1/session": async (request, reply) => {
      const name = await checkPassword(store, request.body.name, request.body.password, addressOf(request));
      await endSession(reply, store.sessions);
      return setSessionCookie(reply, await store.sessions.start(name), context);
    },
    "DELETE /v1/session": (_request, reply) => endSession(reply, store.sessions),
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
