import type { RunToolCall } from "../../api/rollouts.ts";
import { hashOf } from "../../model/hash.ts";

/** The first call that failed just as an earlier one did. A command whose output differs has got somewhere. */
export function repeatedFailureIn<Call extends RunToolCall>(calls: Call[]): Call | undefined {
  const failed = calls.filter((call) => call.outcome === "failed" && (call.arguments ?? null) !== null);
  // Errors often hold a time or a request's id.
  const errorOf = ({ error, result }: Call): string => JSON.stringify([error, result]).replace(/\w*\d\w*/g, "");
  const alike = Map.groupBy(failed, (call) => hashOf([call.name, call.arguments, errorOf(call)]));
  return alike.values().find(({ length }) => length > 1)?.[1];
}
