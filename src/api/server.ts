// Puts a contract's routes on a server.
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import type { Caller, LeastRole } from "../model/caller.ts";
import type { Access, Contract, Parsed, Route, RouteName } from "./contract.ts";
import { ErrorAnswer } from "./errors.ts";

export type App = FastifyInstance;

declare module "fastify" {
  interface FastifyContextConfig {
    /** Who may call the route. A route that does not say is refused at start-up. */
    access?: Access;
    role?: LeastRole;
  }
  interface FastifyInstance {
    /** The least role for each route that is not public, by the route's name. */
    leastRoles: Map<string, LeastRole>;
  }
  interface FastifyRequest {
    caller: Caller;
    /** The project that the path or the key names. */
    project: string;
  }
}

type Request<Of> = FastifyRequest<{
  Params: Parsed<Of, "params">;
  Querystring: Parsed<Of, "query">;
  Body: Parsed<Of, "body">;
}>;
// biome-ignore lint/suspicious/noConfusingVoidType: a handler without an answer returns nothing
type Answer<Of> = (Of extends { response: unknown } ? Parsed<Of, "response"> : void) | FastifyReply;

/** A handler returns its answer, or the reply where it has sent something else, such as a stream. */
export type Handlers<Named> = {
  [Name in keyof Named]: (
    request: Request<Named[Name]>,
    reply: FastifyReply,
  ) => Answer<Named[Name]> | Promise<Answer<Named[Name]>>;
};

function responsesOf({ response, status, media, error = ErrorAnswer }: Route): object {
  const answer = media ? { content: { [media]: { schema: response } } } : response;
  return { [response ? (status ?? 200) : 204]: answer ?? z.null(), default: error };
}

export function serve<Named extends Record<RouteName, Route>>(
  app: App,
  { tag, routes }: Contract<Named>,
  handlers: Handlers<Named>,
): void {
  for (const [name, route] of Object.entries(routes)) {
    const [method = "", url = ""] = name.split(" ");
    const { access, role, summary, description, params, query, body, bodyLimit } = route;
    const handle = handlers[name as RouteName] as (request: FastifyRequest, reply: FastifyReply) => unknown;
    // Fastify warns of a part that is named and undefined.
    const parts = Object.entries({ description, params, querystring: query, body }).filter(([, part]) => part);
    app.route({
      method,
      url,
      bodyLimit,
      config: { access, role },
      schema: { tags: [tag], summary, ...Object.fromEntries(parts), response: responsesOf(route) },
      handler: async (request, reply) => handle(request, reply.code(route.response ? (route.status ?? 200) : 204)),
    });
  }
}

/** Aborts when the answer has been sent, or the caller has gone. */
export function whenGone(reply: FastifyReply): AbortSignal {
  const gone = new AbortController();
  reply.raw.once("close", () => gone.abort());
  return gone.signal;
}
