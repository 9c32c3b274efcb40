import "../api/server.ts";
import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import type { Gate } from "../features/access/index.ts";
import type { Log } from "../lib/log.ts";
import type { Store } from "./store.ts";

export type App = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

export interface UiOptions {
  /** Where each turn links to its trace. Neither ends in a slash. */
  jaegerUrl?: string;
  grafanaUrl?: string;
  /** Labels every page as a demo. */
  demo?: boolean;
}

/** What routes work with. */
export interface Context {
  store: Store;
  log: Log;
  gate: Gate;
  trustsLoopback: boolean;
  demo?: boolean;
  /** The origin that browsers use, when a proxy stands in front. */
  publicUrl?: string;
  ui: UiOptions;
}
