import type { App } from "../api/server.ts";
import { type Gate, sessionClaim } from "../features/access/index.ts";
import { type Caller, defaultRole } from "../model/caller.ts";

/** Callers are checked before a body is read, so a stranger cannot make the service buffer one. */
export function guardRoutes(app: App, gate: Gate, caller?: Caller): void {
  app.decorateRequest("caller");
  app.decorate("leastRoles", new Map());
  app.addHook("onRoute", (route) => {
    const access = route.config?.access;
    if (!access) throw new Error(`${route.method} ${route.url} does not say who may call it`);
    if (access === "public") return;
    const role = route.config?.role ?? defaultRole(access);
    if (route.method !== "HEAD" && !route.schema?.hide) app.leastRoles.set(`${route.method} ${route.url}`, role);
    const needs = `Needs: \`${access}\`. Least role: ${role}.`;
    const description = [route.schema?.description, needs].filter(Boolean).join("\n\n");
    route.schema = {
      ...route.schema,
      description,
      security: access === "operator" ? [{ session: [] }] : [{ key: [] }, { session: [] }],
    };
  });
  app.addHook("onRequest", async (request) => {
    const { access = "public", role } = request.routeOptions.config;
    if (access !== "public")
      request.caller = caller ?? (await gate.admit(request.headers, access, sessionClaim(request), role));
  });
}
