// A real OpenID provider on loopback. Its one page asks who you are, and believes you.
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";

export const CLIENT = { clientId: "spanwheel", clientSecret: "the-secret-of-the-client" };

const PAGE = `<!doctype html><link rel="icon" href="data:,"><form><input name="who" aria-label="Account"><button>Go on</button></form>`;

/** `people` are claims by subject, and may be changed while it runs. */
export async function startProvider(publicUrl: string, people: Record<string, object>, { inIdToken = false } = {}) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const redirect_uris = [`${publicUrl}/sign-in/callback`];
  const provider = new Provider(issuer, {
    clients: [{ client_id: CLIENT.clientId, client_secret: CLIENT.clientSecret, redirect_uris }],
    claims: { email: ["email"], profile: ["name"], groups: ["groups"] },
    conformIdTokenClaims: !inIdToken,
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    cookies: { keys: ["a key for tests"] },
    jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, ...people[sub] }) }),
  });
  const answer = provider.callback();
  server.on("request", async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, issuer);
    if (!pathname.startsWith("/interaction/")) return answer(request, response);
    const accountId = searchParams.get("who");
    if (!accountId) return response.setHeader("content-type", "text/html").end(PAGE);
    if (!people[accountId]) return provider.interactionFinished(request, response, { error: "access_denied" });
    const grant = new provider.Grant({ accountId, clientId: CLIENT.clientId });
    grant.addOIDCScope((await provider.interactionDetails(request, response)).params.scope);
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  });

  /** Does what a browser would at `url`, and gives the query string with which it is sent back. */
  async function visit(url: string, who: string) {
    const cookies = new Map();
    let next = new URL(url);
    while (next.origin === issuer) {
      if (next.pathname.startsWith("/interaction/")) next.searchParams.set("who", who);
      const { headers } = await fetch(next, {
        redirect: "manual",
        headers: { cookie: [...cookies.values()].join("; ") },
      });
      for (const cookie of headers.getSetCookie()) cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
      if (!headers.has("location")) throw new Error(`the provider stopped at ${next}`);
      next = new URL(headers.get("location"), next);
    }
    return next.search;
  }
  return { issuer, visit, close: () => void server.close().closeAllConnections() };
}
