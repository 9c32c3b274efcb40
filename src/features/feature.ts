// What a feature offers to `app/`, which puts the features together as a server and a command line.
import type { Command } from "commander";
import type { Client } from "../api/client.ts";
import type { App } from "../api/server.ts";
import type { Job } from "../lib/jobs.ts";
import type { Log } from "../lib/log.ts";
import type { SingleSignOn } from "../model/single-sign-on.ts";
import type { Engine } from "../storage/engine.ts";
import type { ApiOptions, DataOptions } from "./command-options.ts";

/** `Needs` are the stores that the feature works with: its own, those of `storage/` and other features' offers. */
export interface Feature<Needs = unknown, Own = unknown> {
  stores?(engine: Engine, place: Place): Own;
  routes?: (app: App, context: Context<Needs>) => void | Promise<void>;
  commands?: ((cli: Cli<Needs>) => Command)[];
  jobs?: (context: Context<Needs>) => Job[];
}

/** Which project a store is of. */
export interface Place {
  project: string;
  /** The store of `default`, which also keeps what is the whole service's: accounts, and the list of projects. */
  home: Engine;
}

export interface Context<Needs> {
  store: Needs;
  log: Log;
  /** The origin that browsers use, when a proxy stands in front. */
  publicUrl?: string;
  singleSignOn?: SingleSignOn;
  /** The service is bound to loopback, with no proxy in front, and was not told to require keys. */
  trustsLoopback: boolean;
  /** The agents are scripted, and the data is thrown away. */
  demo?: boolean;
  /** Has the running service let go of the store with this id. */
  closeProject?(id: string): Promise<void>;
}

export interface Use {
  /** Makes the data folder if there is none. Otherwise a mistyped folder is an error, not a new and empty store. */
  creates?: boolean;
}

/** How a command reaches the data. */
export interface Cli<Needs = unknown> {
  /** Calls the service at `--url`, or the same routes in this process, on `--data`. */
  api<T>(options: ApiOptions, use: (api: Client) => Promise<T>, how?: Use): Promise<T>;
  /** The same as a signed-in operator, for what only a person may do. It asks for a name and a password. */
  asOperator<T>(options: ApiOptions, use: (api: Client) => Promise<T>): Promise<T>;
  /** For what no route does, since it needs the files or runs the background work of a service that is not up. */
  store<T>(options: DataOptions, use: (store: Needs) => Promise<T>, how?: Use): Promise<T>;
}
