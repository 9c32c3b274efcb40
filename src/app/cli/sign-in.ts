// Commands that need an operator sign in as the web page does, so there is one way to approve, not two.
import { type Client, type ClientOptions, createClient } from "../../api/client.ts";
import { signIn } from "../../api/sign-in.ts";
import type { ApiOptions } from "../../features/command-options.ts";
import { ask, askPassword } from "../../lib/terminal/ask.ts";

export async function signedIn<T>(
  service: ClientOptions,
  options: ApiOptions,
  use: (api: Client) => Promise<T>,
): Promise<T> {
  if (!(await createClient(service).call("GET /v1/session")).has_operator) {
    throw new Error("there is no operator yet; add one with: spanwheel operator create NAME");
  }
  const name = options.operator ?? (await ask("Operator: ", "--operator"));
  const api = await signIn(service, { name, password: options.password ?? (await askPassword(options)) });
  try {
    return await use(api);
  } finally {
    await api.call("DELETE /v1/session").catch(() => {});
  }
}
