import type { TurnOutline } from "../../api/turns.ts";
import type { ReleasePrompt } from "../../model/release-content.ts";

/** OpenClaw's line between the fixed and the changing part of its prompt, which no release may hold. */
const CACHE_BOUNDARY = /<!--\s*OPENCLAW_CACHE_BOUNDARY\s*-->\n?/g;

/** All that the model reads when a prompt is applied to the agent's own. */
export const wholePrompt = (own: string | null, prompt: ReleasePrompt | null): string =>
  [prompt?.mode !== "replace" && own, prompt?.text].filter(Boolean).join("\n\n");

/** The agent's own prompt in a turn, ready to be edited. Where a release was mixed into it, `newest` stands in. */
export function editablePrompt({ system_prompt, release_digest }: TurnOutline, newest: string | null): string | null {
  const own = (release_digest ? null : system_prompt) ?? newest;
  return own?.replace(CACHE_BOUNDARY, "").trim() || null;
}
