// Tells a fetched record, whose status is its own, from a report on the call.
import { asText, type JsonObject } from "../lib/json.ts";
import { unknown, type Verdict } from "./outcome.ts";
import { acts, looksUp, namesStatus } from "./tool-names.ts";

const REASON = /^(?:errors?(?:_?(?:message|code|type))?|message|msg|reason|details?|code)$/i;
/** What a report on a call carries besides its status and its reason. */
const BOOKKEEPING = /^(?:status|data|result|tool|timestamp|retryable|(?:request|trace|correlation|call)_?id)$/i;
const ID = /^(?:id|uuid|number|sku)$|_(?:id|number)$|[a-z](?:Id|ID)$/;

const flagsFailure = (result: JsonObject): boolean =>
  result.success === false || result.ok === false || result.isError === true || result.is_error === true;

/** Undefined for a report. A payment that `charge` returns as failed is one; the same from `get_payment` is data. */
export function recordVerdict(result: JsonObject, tool: string): Verdict | undefined {
  const status = asText(result.status)?.toLowerCase();
  if (!status || /^\d+$/.test(status) || flagsFailure(result) || (acts(tool) && !looksUp(tool))) return undefined;
  const keys = Object.keys(result).filter((key) => result[key] !== null && !BOOKKEEPING.test(key));
  const hasReason = keys.some((key) => REASON.test(key));
  const fields = keys.filter((key) => !REASON.test(key));
  if (!fields.some((key) => ID.test(key))) {
    const isAskedFor = looksUp(tool) && (fields.length > 0 || namesStatus(tool));
    return isAskedFor && !hasReason && status !== "error" ? unknown() : undefined;
  }
  // An id beside a reason and little else may be the argument, echoed by a call that failed.
  if (!hasReason || fields.length > 2) return unknown();
  return status === "error" ? undefined : unknown("unclear_result");
}
