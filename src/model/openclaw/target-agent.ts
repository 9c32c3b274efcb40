import type { JsonObject } from "../../lib/json.ts";
import { type Declined, declined } from "../declined.ts";

const asHostId = (name: string): string =>
  name
    .trim()
    .toLowerCase()
    .replace(/[^a-z0-9_-]+/g, "-");

/** Which of OpenClaw's agents the releases are for: `hostAgent`, else the one named like ours, else the only one. */
export function targetAgent(
  { agents }: { agents?: { entries?: JsonObject; list?: { id: string }[] } },
  { agent, hostAgent }: { agent: string; hostAgent?: string },
): string | Declined {
  const listed = agents?.entries ? Object.keys(agents.entries) : (agents?.list ?? []).map(({ id }) => id);
  const [first = "main", ...others] = listed.map(asHostId);
  const [ids, named] = [[first, ...others], asHostId(hostAgent ?? agent)];
  if (ids.includes(named)) return named;
  if (hostAgent === undefined && others.length === 0) return first;
  return declined("agent_unknown", `OpenClaw has no agent ${named}; its agents are ${ids.join(", ")}`);
}
