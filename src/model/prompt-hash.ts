import { createHash } from "node:crypto";
import { RELEASE_END, RELEASE_START } from "./release.ts";

/** OpenClaw rebuilds everything below this line for each turn. */
const CACHE_BOUNDARY = "<!-- OPENCLAW_CACHE_BOUNDARY -->";
/** The frame that OpenClaw puts around plugins' text, as it reads once our block has left it empty. */
const EMPTY_FRAME = "--- OpenClaw plugin-injected system context. This block is not workspace file content. ---";

function withoutRelease(prompt: string): string {
  const [start, end] = [prompt.indexOf(RELEASE_START), prompt.lastIndexOf(RELEASE_END)];
  return start === -1 || end < start ? prompt : `${prompt.slice(0, start)} ${prompt.slice(end + RELEASE_END.length)}`;
}

/** What the agent itself sent. Null if that was not recorded, or a release replaced it. */
export const ownPromptIn = (systemPrompt: string | null): string | null =>
  withoutRelease(systemPrompt ?? "").trim() || null;

/**
 * Names the part of a system prompt that stays the same from turn to turn, with or without a release applied.
 * Stored hashes are compared with new ones, so any change to this recipe needs a new prefix.
 */
export function stablePromptHash(systemPrompt: string): string {
  const [stable = ""] = withoutRelease(systemPrompt).split(CACHE_BOUNDARY, 1);
  const normalised = stable.replace(/\s+/g, " ").replaceAll(EMPTY_FRAME, "").replace(/ +/g, " ").trim();
  return `v1:${createHash("sha256").update(normalised).digest("hex")}`;
}
