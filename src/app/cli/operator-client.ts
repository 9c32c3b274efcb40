// Commands that need an operator sign in over HTTP like the web page does, so there is one way to approve, not two.
import type { Command } from "commander";
import { type DataOptions, withDataOptions } from "../../features/command-options.ts";
import { ask, askPassword } from "../../lib/terminal/ask.ts";
import { CSRF_HEADER } from "../../model/caller.ts";
import { withExistingStore } from "./data.ts";

export interface OperatorOptions extends DataOptions {
  url?: string;
  operator?: string;
  passwordStdin?: boolean;
}

export type Call = <T>(method: "GET" | "POST" | "PUT" | "DELETE", path: string, body?: object) => Promise<T>;

const TIMEOUT_MS = 30_000;

export const withOperatorOptions = (command: Command): Command =>
  withDataOptions(command)
    .option("--url <url>", "a running service to sign in to, instead of the data folder")
    .option("--operator <name>", "who signs in")
    .option("--password-stdin", "read the password from standard input");

export async function signedIn<T>(
  url: string,
  credentials: () => Promise<{ name: string; password: string }>,
  use: (call: Call) => Promise<T>,
): Promise<T> {
  const { request } = await import("undici");
  const headers: Record<string, string> = {};
  const call: Call = async <Answer>(method: string, path: string, body?: object) => {
    const response = await request(url.replace(/\/+$/, "") + path, {
      method,
      headers: body ? { ...headers, "content-type": "application/json" } : headers,
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
      reset: true,
    });
    const cookie = [response.headers["set-cookie"]].flat()[0]?.split(";")[0];
    if (cookie) headers.cookie = cookie;
    const isJson = response.headers["content-type"]?.includes("application/json");
    const answer = isJson ? await response.body.json() : await response.body.dump();
    if (response.statusCode < 300) return answer as Answer;
    throw new Error((answer as { message?: string } | undefined)?.message ?? `${url} answered ${response.statusCode}`);
  };

  if (!(await call<{ has_operator: boolean }>("GET", "/v1/session")).has_operator) {
    throw new Error("there is no operator yet; add one with: spanwheel operator create NAME");
  }
  const session = await call<{ csrf_token: string }>("POST", "/v1/session", await credentials());
  headers[CSRF_HEADER] = session.csrf_token;
  try {
    return await use(call);
  } finally {
    await call("DELETE", "/v1/session").catch(() => {});
  }
}

export async function asOperator<T>(options: OperatorOptions, use: (call: Call) => Promise<T>): Promise<T> {
  const credentials = async (): Promise<{ name: string; password: string }> => ({
    name: options.operator ?? (await ask("Operator: ", "--operator")),
    password: await askPassword(options),
  });
  if (options.url) return signedIn(options.url, credentials, use);
  return withExistingStore(options, async (store) => {
    const [{ pino }, { startService }] = await Promise.all([import("pino"), import("../service.ts")]);
    const settings = { host: "127.0.0.1", port: 0, requireKeys: true, background: false };
    const service = await startService(store, settings, pino({ level: "error" }, process.stderr));
    return signedIn(service.url, credentials, use).finally(() => service.close());
  });
}
