// How commands reach the data: over HTTP, or through the same routes in this process.
import { Readable } from "node:stream";
import type { InjectOptions } from "fastify";
import { type Client, type ClientOptions, createClient } from "../../api/client.ts";
import type { App } from "../../api/server.ts";
import { type ApiOptions, assertHasStore } from "../../features/command-options.ts";
import type { Cli, Use } from "../../features/feature.ts";
import { USED_BY_COMMAND } from "../../features/projects/index.ts";
import { routeUrl } from "../../lib/route-url.ts";
import { localActor } from "../../lib/terminal/local-actor.ts";
import { type Caller, DEFAULT_PROJECT } from "../../model/caller.ts";
import { splitProjectUrl } from "../../model/projects.ts";
import { openStore, type Store } from "../store.ts";
import { signedIn } from "./sign-in.ts";

/** A service is told before and after, so that it sees to any work that the command leaves, even by dying. */
async function inProject<T>(home: Store, name: string, use: (store: Store) => Promise<T>): Promise<T> {
  const project = await home.projects.require(name);
  // On a full disk it can still be read.
  const tellService = (): Promise<void> => home.projects.wakeAt([project.id], USED_BY_COMMAND).catch(() => {});
  const store = await home.openProject(project);
  try {
    await tellService();
    return await use(store);
  } finally {
    await store.close();
    await tellService();
  }
}

const withStore: Cli<Store>["store"] = async (options, use, { creates = false } = {}) => {
  const project = options.project || DEFAULT_PROJECT;
  if (!creates || project !== DEFAULT_PROJECT) assertHasStore(options);
  const store = await openStore(options);
  try {
    return await (project === DEFAULT_PROJECT ? use(store) : inProject(store, project, use));
  } finally {
    await store.close();
  }
};

/** Requests that never touch the network, so nobody else can reach a server that trusts its caller. */
export const injecting =
  (app: App): NonNullable<ClientOptions["fetch"]> =>
  async (url, { method, headers, body, signal }) => {
    const payload = body instanceof Blob ? Buffer.from(await body.arrayBuffer()) : body;
    const answer = await app.inject({ url, method, headers, payload, signal, payloadAsStream: true } as InjectOptions);
    const content = [204, 304].includes(answer.statusCode) ? null : (Readable.toWeb(answer.stream()) as ReadableStream);
    return new Response(content, { status: answer.statusCode, headers: answer.headers as Record<string, string> });
  };

/** Without a `caller`, requests in this process must sign in like any other. */
async function reach<T>(
  options: ApiOptions,
  caller: Caller | undefined,
  use: (service: ClientOptions) => Promise<T>,
  how?: Use,
): Promise<T> {
  if (options.url)
    return use({
      url: options.project
        ? routeUrl(splitProjectUrl(options.url).service, `/projects/${options.project}`)
        : options.url,
    });
  // The server is loaded only here, as a command that calls another has no need of it.
  const { buildLocalApp } = await import("../app.ts");
  return withStore(
    options,
    async (store) => {
      const app = await buildLocalApp(store, caller);
      return use({ url: "http://localhost", fetch: injecting(app) }).finally(() => app.close());
    },
    how,
  );
}

function asOperator<T>(options: ApiOptions, use: (api: Client) => Promise<T>): Promise<T> {
  return reach(options, undefined, (service) => signedIn(service, options, use));
}

export const cli: Cli<Store> = {
  store: withStore,
  asOperator,
  api(options, use, how) {
    if (options.url && options.operator) return asOperator(options, use);
    const caller: Caller = { type: "local", name: localActor(), agent: null };
    const key = options.url && options.key;
    return reach(options, caller, (service) => use(createClient({ ...service, key })), how);
  },
};
