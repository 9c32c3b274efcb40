import type { Declined, Logger } from "../../../model/declined.ts";
import { acrossCopies } from "../../../model/openclaw/host.ts";
import { ID } from "./settings.ts";
import type { Turn } from "./turn.ts";

const REPEAT_WARNING_MS = 10 * 60_000;

interface Shared {
  /** Each session's latest turn, oldest first. A session runs one turn at a time. */
  turns: Map<string | undefined, Turn>;
  /** By reason. */
  warnedAt: Map<string, number>;
}

export const shared: Shared = acrossCopies<Shared>("memory", { turns: new Map(), warnedAt: new Map() });

/** Logs a fault, unless one with its reason was logged lately. */
export function warn(logger: Logger, { reason, message }: Declined): void {
  if (Date.now() - (shared.warnedAt.get(reason) ?? 0) < REPEAT_WARNING_MS) return;
  shared.warnedAt.set(reason, Date.now());
  logger.warn(`${ID}: ${message} [${reason}]`);
}
