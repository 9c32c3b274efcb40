import { CSRF_HEADER } from "../model/caller.ts";
import { type Client, type ClientOptions, createClient } from "./client.ts";

/** A client that acts as an operator, for a program that has no browser to keep its cookie. */
export async function signIn(service: ClientOptions, body: { name: string; password: string }): Promise<Client> {
  const answer = await createClient(service).send("POST /v1/session", { body });
  const headers = {
    cookie: answer.headers.getSetCookie()[0]?.split(";")[0] ?? "",
    [CSRF_HEADER]: ((await answer.json()) as { csrf_token: string }).csrf_token,
  };
  return createClient({ ...service, headers: () => headers });
}
