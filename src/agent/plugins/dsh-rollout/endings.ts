import { asObject, type JsonObject } from "../../../lib/json.ts";
import { abandonment, agentFault, answer, type Result } from "../../rollouts/results.ts";

/** dsh's codes for what the model itself got wrong. Any other error is not held against the agent. */
const AGENT_FAULTS = new Set<unknown>(["CONTEXT_WINDOW_EXCEEDED", "EMPTY_RESPONSE"]);

/** Judges the `reason` of a turn's end. */
export function resultOf(runId: string, { kind, error }: JsonObject, lastText: string): Result {
  if (kind === "completed") return answer(runId, lastText);
  if (kind === "max-tokens") return agentFault(runId, "its answer reached the limit on output tokens");
  const { code, message = `dsh ended the turn (${kind})` } = asObject(error) ?? {};
  return AGENT_FAULTS.has(code) ? agentFault(runId, String(message)) : abandonment(`the run failed: ${message}`, true);
}
