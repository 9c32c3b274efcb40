import { ApiError } from "../../api/client.ts";
import { messageOf } from "../../lib/text.ts";
import { causeOf } from "../../model/declined.ts";

/** A proxy in front of a service that is down can answer 404 too. */
export const isLeaseLost = (error: unknown): boolean =>
  error instanceof ApiError && (error.kind === "conflict" || error.kind === "not_found");

export function describeFailure(error: unknown): string {
  if (!(error instanceof ApiError)) return messageOf(error);
  return error.status === 0 ? `${error.message}: ${causeOf(error.cause)}` : `HTTP ${error.status}: ${error.message}`;
}
