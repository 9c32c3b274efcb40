import { type BodyOf, type Client, createClient } from "../../api/client.ts";
import type { SignIn } from "../../api/session.ts";
import { CSRF_HEADER } from "../../model/caller.ts";
import { PREFIX } from "../lib/project.ts";

const CSRF_TOKEN = "spanwheel.csrf_token";

export const api: Client = createClient({
  url: location.origin + PREFIX,
  headers: () => ({ [CSRF_HEADER]: localStorage.getItem(CSRF_TOKEN) ?? "" }),
});

/** The token is handed out only here, and unlike the cookie it is kept from other ports of this host. */
export const keepSignIn = ({ csrf_token }: SignIn): void => localStorage.setItem(CSRF_TOKEN, csrf_token);

export async function signIn(
  path: "/v1/session" | "/v1/setup",
  typed: Partial<BodyOf<"POST /v1/setup">>,
): Promise<void> {
  // The service says which field is missing.
  const body = typed as BodyOf<`POST ${typeof path}`>;
  keepSignIn(await api.call(`POST ${path}`, { body }));
}

export async function signOut(): Promise<void> {
  await api.call("DELETE /v1/session");
  localStorage.removeItem(CSRF_TOKEN);
  // A fresh page keeps nothing of what the operator saw.
  location.assign("/");
}
