import { structuredPatch } from "diff";
import type { Client } from "../../../api/client.ts";
import { quotedWhole } from "../../../lib/terminal/output.ts";
import type { ReleasePrompt } from "../../../model/release.ts";

const DIFF_TIMEOUT_MS = 1000;

/** How a prompt changes the agent's own, as it was last recorded. Empty if it was not. */
export async function describeEdit(api: Client, agent: string, prompt: ReleasePrompt | null): Promise<string> {
  if (prompt?.mode !== "replace") return "";
  const { system_prompt } = await api.call("GET /v1/agents/:agent/profile", { params: { agent } });
  if (system_prompt === null) return "";
  const options = { context: 2, timeout: DIFF_TIMEOUT_MS };
  const hunks = structuredPatch("", "", `${system_prompt}\n`, `${prompt.text}\n`, "", "", options)?.hunks ?? [];
  const lines = hunks.map((hunk) => hunk.lines.join("\n")).join("\n…\n");
  return lines && `\n\nAgainst the agent's own prompt:\n${quotedWhole(lines)}`;
}
