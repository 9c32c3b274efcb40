// Commands that need an operator sign in as the web page does, so there is one way to approve, not two.
import { type Client, type ClientOptions, createClient } from "../../api/client.ts";
import type { ApiOptions } from "../../features/command-options.ts";
import { ask, askPassword } from "../../lib/terminal/ask.ts";
import { CSRF_HEADER } from "../../model/caller.ts";

export async function signedIn<T>(
  service: ClientOptions,
  options: ApiOptions,
  use: (api: Client) => Promise<T>,
): Promise<T> {
  const headers: Record<string, string> = {};
  const api = createClient({ ...service, headers: () => headers });
  if (!(await api.call("GET /v1/session")).has_operator) {
    throw new Error("there is no operator yet; add one with: spanwheel operator create NAME");
  }
  const name = options.operator ?? (await ask("Operator: ", "--operator"));
  const answer = await api.send("POST /v1/session", { body: { name, password: await askPassword(options) } });
  headers.cookie = answer.headers.getSetCookie()[0]?.split(";")[0] ?? "";
  headers[CSRF_HEADER] = ((await answer.json()) as { csrf_token: string }).csrf_token;
  try {
    return await use(api);
  } finally {
    await api.call("DELETE /v1/session").catch(() => {});
  }
}
