import type { App } from "../api/server.ts";
import { type Gate, sessionClaim } from "../features/access/index.ts";
import type { Caller } from "../model/caller.ts";

/** Callers are checked before a body is read, so a stranger cannot make the service buffer one. */
export function guardRoutes(app: App, gate: Gate, caller?: Caller): void {
  app.decorateRequest("caller");
  app.addHook("onRoute", (route) => {
    const access = route.config?.access;
    if (!access) throw new Error(`${route.method} ${route.url} does not say who may call it`);
    if (access === "public") return;
    const description = [route.schema?.description, `Needs: \`${access}\`.`].filter(Boolean).join("\n\n");
    route.schema = {
      ...route.schema,
      description,
      security: access === "operator" ? [{ session: [] }] : [{ key: [] }, { session: [] }],
    };
  });
  app.addHook("onRequest", async (request) => {
    const { access = "public" } = request.routeOptions.config;
    if (access !== "public")
      request.caller = caller ?? (await gate.admit(request.headers, access, sessionClaim(request)));
  });
}
