// The authorisation code flow with an OpenID provider.
import * as oidc from "openid-client";
import { Refusal } from "../../../lib/errors.ts";
import { hashSecret } from "../../../lib/random-secret.ts";
import { messageOf, truncate } from "../../../lib/text.ts";
import { CALLBACK_PATH, type SingleSignOn } from "../../../model/single-sign-on.ts";
import type { Person } from "./people.ts";

const TIMEOUT_SECONDS = 10;
/** Some providers refuse a scope that they do not know, and others tell no groups without it. */
const GROUPS_SCOPE = "groups";

/** All come from one secret that only the browser's tab keeps, so any replica can finish what another began. */
const checksOf = (attempt: string): Record<"pkceCodeVerifier" | "expectedState" | "expectedNonce", string> => ({
  pkceCodeVerifier: hashSecret(`verifier:${attempt}`),
  expectedState: hashSecret(`state:${attempt}`),
  expectedNonce: hashSecret(`nonce:${attempt}`),
});

const clientAuthOf =
  (secret: string): oidc.ClientAuth =>
  (server, ...request) => {
    const takesBasic = server.token_endpoint_auth_methods_supported?.includes("client_secret_basic") ?? true;
    return (takesBasic ? oidc.ClientSecretBasic : oidc.ClientSecretPost)(secret)(server, ...request);
  };

/** The library's own message is general. The provider's code, or the check that failed, says what to mend. */
function reasonOf(error: unknown): string {
  const { error: code, cause } = error as { error?: string; cause?: unknown };
  if (error instanceof oidc.WWWAuthenticateChallengeError) return error.cause[0]?.parameters.error ?? error.message;
  return truncate(code ?? messageOf(cause instanceof Error ? cause : error), 200);
}

const textsIn = (...claims: unknown[]): string[] => claims.flat().filter((claim) => typeof claim === "string");

export class Provider {
  readonly #settings: SingleSignOn;
  readonly #callback: string;
  #configuration?: Promise<oidc.Configuration>;

  constructor(settings: SingleSignOn, publicUrl: string) {
    this.#settings = settings;
    this.#callback = publicUrl + CALLBACK_PATH;
  }

  async signInUrl(attempt: string): Promise<string> {
    const configuration = await this.#discover();
    const { pkceCodeVerifier, expectedState, expectedNonce } = checksOf(attempt);
    const hasGroups = configuration.serverMetadata().scopes_supported?.includes(GROUPS_SCOPE);
    return oidc.buildAuthorizationUrl(configuration, {
      redirect_uri: this.#callback,
      scope: ["openid", "profile", "email", ...(hasGroups ? [GROUPS_SCOPE] : [])].join(" "),
      code_challenge: await oidc.calculatePKCECodeChallenge(pkceCodeVerifier),
      code_challenge_method: "S256",
      state: expectedState,
      nonce: expectedNonce,
    }).href;
  }

  /** `answer` is the query string with which the browser came back. No token is kept. */
  async personOf(attempt: string, answer: string): Promise<Person> {
    const [configuration, { groupsClaim }] = [await this.#discover(), this.#settings];
    const url = Object.assign(new URL(this.#callback), { search: answer });
    try {
      const tokens = await oidc.authorizationCodeGrant(configuration, url, checksOf(attempt));
      // The nonce makes the library insist on an ID token.
      const stated = tokens.claims() as oidc.IDToken;
      const mustAsk = !(groupsClaim in stated) && configuration.serverMetadata().userinfo_endpoint;
      const asked = mustAsk ? await oidc.fetchUserInfo(configuration, tokens.access_token, stated.sub) : {};
      const claims: Record<string, unknown> = { ...asked, ...stated };
      return {
        identity: JSON.stringify([stated.iss, stated.sub]),
        names: textsIn(claims.email, claims.preferred_username, claims.name, claims.sub),
        groups: textsIn(claims[groupsClaim]),
      };
    } catch (cause) {
      throw new Refusal("unauthenticated", `single sign-on failed: ${reasonOf(cause)}`, { cause });
    }
  }

  /** Not at start-up, and again after a failure, so that a provider's outage stops nothing else. */
  #discover(): Promise<oidc.Configuration> {
    const { issuer, clientId, clientSecret } = this.#settings;
    const [url, auth] = [new URL(issuer), clientSecret ? clientAuthOf(clientSecret) : oidc.None()];
    const execute = url.protocol === "http:" ? [oidc.allowInsecureRequests] : [];
    this.#configuration ??= oidc
      .discovery(url, clientId, undefined, auth, { execute, timeout: TIMEOUT_SECONDS })
      .catch((cause: unknown) => {
        this.#configuration = undefined;
        throw new Refusal("unavailable", `the sign-on provider cannot be used: ${reasonOf(cause)}`, { cause });
      });
    return this.#configuration;
  }
}
