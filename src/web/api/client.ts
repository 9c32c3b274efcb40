import { ApiError, type Client, createClient } from "../../api/client.ts";
import { pathSegment } from "../../model/names.ts";
import { type Params, withParams } from "../lib/url.ts";

const CSRF_TOKEN = "spanwheel.csrf_token";

export const api: Client = createClient({
  url: location.origin,
  headers: () => ({ "x-csrf-token": localStorage.getItem(CSRF_TOKEN) ?? "" }),
});

/** An answer, and its ETag if it has one. */
export interface Versioned<T> {
  value: T;
  version: string | null;
}

type Method = "POST" | "PUT" | "PATCH" | "DELETE";

export async function request<T>(path: string, init: RequestInit = {}): Promise<Versioned<T>> {
  const response = await fetch(path, init).catch(() => {
    throw new ApiError(0, "the service does not answer");
  });
  const answer = response.headers.get("content-type")?.includes("json") ? await response.json() : undefined;
  if (response.ok) return { value: answer, version: response.headers.get("etag") };
  throw new ApiError(response.status, answer?.message ?? `the service answered ${response.status}`, {
    fields: answer?.fields,
  });
}

/** With a version, the service refuses if what is stored has changed since. */
export const changing = (method: Method, body?: object, version?: string | null): RequestInit => ({
  method,
  headers: {
    "x-csrf-token": localStorage.getItem(CSRF_TOKEN) ?? "",
    ...(body && { "content-type": "application/json" }),
    ...(version && { "if-match": version }),
  },
  body: body && JSON.stringify(body),
});

export const get = async <T>(path: string, params: Params = {}): Promise<T> =>
  (await request<T>(withParams(path, params))).value;

export const send = async <T>(method: Method, path: string, body?: object): Promise<T> =>
  (await request<T>(path, changing(method, body))).value;

/** The token is handed out only here, and unlike the cookie it is kept from other ports of this host. */
export async function signIn(path: "/v1/session" | "/v1/setup", credentials: object): Promise<void> {
  localStorage.setItem(CSRF_TOKEN, (await send<{ csrf_token: string }>("POST", path, credentials)).csrf_token);
}

export async function signOut(): Promise<void> {
  await api.call("DELETE /v1/session");
  localStorage.removeItem(CSRF_TOKEN);
  // A fresh page keeps nothing of what the operator saw.
  location.assign("/");
}

export const agentPath = (agent: string, rest: string): string => `/v1/agents/${pathSegment(agent)}/${rest}`;
