import { ROLLOUT_SESSION } from "../rollout.ts";
import type { HookContext } from "./host.ts";

/** The host's first hook shows no provenance, but it starts another session's message with this. */
const INTER_SESSION = "[Inter-session message]";

/** Names the kind of turn, unless it is certainly one that a user of the agent started. */
export function foreignTurn(target: string, prompt: string | undefined, context: HookContext): string | undefined {
  const { runId, agentId, sessionKey, trigger, inputProvenance } = context;
  const [, owner, session] = /^agent:([^:]+):(.+)$/s.exec(sessionKey?.toLowerCase() ?? "") ?? [];
  if (!runId || !agentId || !sessionKey) return "unknown";
  // With `session.scope: "global"`, the key names no agent.
  if (!session && sessionKey !== "global") return "unknown";
  if (agentId !== target || (owner ?? target) !== target) return "other_agent";
  if (session?.startsWith(ROLLOUT_SESSION)) return "rollout";
  if (/^(subagent|acp):/.test(session ?? "") || runId.startsWith("announce:")) return "subagent";
  if (trigger === "cron" || session?.startsWith("cron:")) return "cron";
  if (trigger === "heartbeat") return "heartbeat";
  if (trigger !== "user") return "unknown";
  const isFromUser = (inputProvenance?.kind ?? "external_user") === "external_user";
  return isFromUser && !prompt?.startsWith(INTER_SESSION) ? undefined : "internal";
}
