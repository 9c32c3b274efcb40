import { type App, serve } from "../../../api/server.ts";
import { singleSignOnApi } from "../../../api/session.ts";
import { Refusal } from "../../../lib/errors.ts";
import { newSecret } from "../../../lib/random-secret.ts";
import type { Context } from "../../feature.ts";
import type { AccessStores } from "../gate.ts";
import { endSession, setSessionCookie } from "../session-cookie.ts";
import type { Provider } from "./provider.ts";

const NO_ROLE = "none of your groups has a role here; ask whoever runs this service";

export function singleSignOnRoutes(app: App, context: Context<AccessStores>): void {
  const { store, singleSignOn, publicUrl } = context;
  let loaded: Provider | undefined;

  async function provider(): Promise<Provider> {
    if (!singleSignOn || !publicUrl) throw new Refusal("not_found", "this service has no single sign-on");
    // Otherwise nobody might be able to manage the service, or to get in while the provider is down.
    if (!(await store.operators.any()))
      throw new Refusal("conflict", "make the first operator, with a password, first");
    // Most services have no provider, and are spared the library's memory.
    loaded ??= new (await import("./provider.ts")).Provider(singleSignOn, publicUrl);
    return loaded;
  }

  serve(app, singleSignOnApi, {
    "POST /v1/session/sso/start": async () => {
      const attempt = newSecret("swa");
      return { url: await (await provider()).signInUrl(attempt), attempt };
    },
    "POST /v1/session/sso/finish": async ({ body }, reply) => {
      const person = await (await provider()).personOf(body.attempt, body.answer);
      const name = await store.operators.admit(person, singleSignOn?.roles ?? []);
      if (name === undefined) throw new Refusal("forbidden", NO_ROLE);
      await endSession(reply, store.sessions);
      return setSessionCookie(reply, await store.sessions.start(name), context);
    },
  });
}
