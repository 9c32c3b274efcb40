// The one client of the API. It imports only the contracts' types, so it adds next to nothing to a bundle.
import type { z } from "zod";
import type { FieldProblem } from "../lib/errors.ts";
import { routeUrl } from "../lib/route-url.ts";
import { pathSegment } from "../model/names.ts";
import type { Parsed, Routes } from "./contract.ts";

export type Name = keyof Routes;
export type AnswerOf<Of extends Name> = Parsed<Routes[Of], "response">;
export type BodyOf<Of extends Name> = Routes[Of] extends { body: infer Schema } ? z.input<Schema> : never;

type ParamNames<Path> = Path extends `${string}:${infer Rest}`
  ? Rest extends `${infer Param}/${infer Tail}`
    ? Param | ParamNames<Tail>
    : Rest
  : never;
/** A value may also be given as the text that stands in the URL. One that is null or undefined is left out. */
export type QueryOf<Of extends Name> = Routes[Of] extends { query: infer Schema }
  ? { [Key in keyof z.output<Schema>]?: z.output<Schema>[Key] | string | null }
  : never;

export type Input<Of extends Name> = {
  query?: QueryOf<Of>;
  /** Bytes and forms are sent as they are, for a route that takes files. */
  body?: BodyOf<Of> | Blob | FormData;
  headers?: Record<string, string>;
  signal?: AbortSignal;
} & ([ParamNames<Of>] extends [never] ? unknown : { params: Record<ParamNames<Of>, string> });

export type Arguments<Of extends Name> = [ParamNames<Of>] extends [never] ? [input?: Input<Of>] : [input: Input<Of>];

export interface Client {
  /** The route's answer. Any refusal is thrown as an `ApiError`. */
  call<Of extends Name>(name: Of, ...input: Arguments<Of>): Promise<AnswerOf<Of>>;
  /** The response with its body unread, for its headers or to stream it. A 304 is no refusal. */
  send<Of extends Name>(name: Of, ...input: Arguments<Of>): Promise<Response>;
}

export class ApiError extends Error {
  /** 0 when the service did not answer. */
  readonly status: number;
  /** The answer's `error`, such as `conflict`. A proxy's page has none. */
  readonly kind?: string;
  readonly fields: FieldProblem[];

  constructor(
    status: number,
    message: string,
    { kind, fields = [], cause }: { kind?: string; fields?: FieldProblem[]; cause?: unknown } = {},
  ) {
    super(message, { cause });
    this.status = status;
    this.kind = kind;
    this.fields = fields;
  }
}

export interface ClientOptions {
  url: string;
  key?: string;
  /** Asked at each request. */
  headers?(): Record<string, string>;
  fetch?(url: string, init: RequestInit): Promise<Response>;
}

interface AnyInput {
  params?: Record<string, string>;
  query?: Record<string, unknown>;
  body?: unknown;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** A route's path and query string. */
export function pathOf<Of extends Name>(name: Of, ...[input]: Arguments<Of>): string {
  const { params = {}, query = {} } = (input ?? {}) as AnyInput;
  const path = name.slice(name.indexOf("/")).replace(/:(\w+)/g, (_, param: string) => pathSegment(params[param] ?? ""));
  const search = new URLSearchParams();
  for (const [key, value] of Object.entries(query)) {
    if (value !== undefined && value !== null)
      search.set(key, value instanceof Date ? value.toISOString() : String(value));
  }
  return search.size > 0 ? `${path}?${search}` : path;
}

async function refusalIn(response: Response): Promise<ApiError> {
  const answer = (await response.json().catch(() => undefined)) as (Partial<ApiError> & { error?: string }) | undefined;
  const message = typeof answer?.message === "string" ? answer.message : `the service answered ${response.status}`;
  return new ApiError(response.status, message, { kind: answer?.error, fields: answer?.fields });
}

export function createClient({ url, key, headers, fetch = globalThis.fetch }: ClientOptions): Client {
  const send: Client["send"] = async (name, ...input) => {
    const { body, signal, headers: own } = (input[0] ?? {}) as AnyInput;
    const isJson = body !== undefined && !(body instanceof Blob || body instanceof FormData);
    const [path = "", search] = pathOf(name, ...input).split("?");
    const response = await fetch(routeUrl(url, path, search), {
      method: name.slice(0, name.indexOf(" ")),
      headers: {
        ...(key && { authorization: `Bearer ${key}` }),
        ...(isJson && { "content-type": "application/json" }),
        ...(body instanceof Blob && { "content-type": "application/octet-stream" }),
        ...headers?.(),
        ...own,
      },
      body: isJson ? JSON.stringify(body) : (body as Blob | FormData | undefined),
      // A redirect would take the key elsewhere.
      redirect: "manual",
      signal,
    }).catch((cause: unknown) => {
      throw new ApiError(0, "the service does not answer", { cause });
    });
    if (response.ok || response.status === 304) return response;
    throw await refusalIn(response);
  };
  return {
    send,
    async call(name, ...input) {
      const response = await send(name, ...input);
      return (response.status === 204 ? undefined : await response.json()) as AnswerOf<typeof name>;
    },
  };
}
