import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import type { Caller, Gate, Need } from "../access/gate.ts";
import type { Store } from "../store/store.ts";
import type { Ingest } from "../trajectories/ingest.ts";
import type { BodyReader } from "./body.ts";
import type { Metrics } from "./metrics.ts";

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
  gate: Gate;
  ingest: Ingest;
  metrics: Metrics;
  bodies: BodyReader;
  /** The origin that browsers use, when a proxy stands in front. */
  publicUrl?: string;
  ui: UiOptions;
}

export type Access = Need | "public";

declare module "fastify" {
  interface FastifyContextConfig {
    /** Who may call the route. A route that does not say is refused at start-up. */
    access?: Access;
  }
  interface FastifyRequest {
    caller: Caller;
  }
}
