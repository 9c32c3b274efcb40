import { acrossCopies } from "../../../model/openclaw/host.ts";
import type { EndpointModel, ServedRelease } from "../../../model/release.ts";
import type { Watcher } from "../../releases/watcher.ts";

interface Shared {
  watcher?: Watcher;
  /** What each turn began with, by run id. It keeps that through every retry. */
  turns: Map<string | undefined, ServedRelease | undefined>;
  /** The endpoint that a turn was last sent to, by model name. */
  endpoints: Map<string, EndpointModel>;
  /** What was said about the settings, which every copy reads anew. */
  warnings: string[];
}

export const shared: Shared = acrossCopies<Shared>("apply", { turns: new Map(), endpoints: new Map(), warnings: [] });
