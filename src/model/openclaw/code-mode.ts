// In Code Mode the model writes a script for `exec`, and the script calls the tools. `wait` resumes one that paused.
import { asObject, type JsonObject } from "../../lib/json.ts";

/** The shell is called `exec` too. Only a script's result says whether it may be replayed. */
export const isScriptResult = (tool: unknown, details: JsonObject | undefined): boolean =>
  (tool === "exec" || tool === "wait") && typeof details?.replaySafe === "boolean";

/** The command of a call to the shell. The host copies a script's `code` to `command`. */
export function shellCommand(tool: unknown, params: unknown): string | undefined {
  const { code, command } = asObject(params) ?? {};
  return tool === "exec" && code === undefined && typeof command === "string" ? command : undefined;
}

/**
 * Whether a script died of its own fault, whatever failed inside it before. A tool's failure reaches a script as a
 * plain `Error`, and the host blames the bridge for any throw after the first call.
 */
export const isScriptsOwnError = (tool: unknown, details: JsonObject | undefined): boolean =>
  isScriptResult(tool, details) &&
  details?.status === "failed" &&
  (details.code !== "internal_error" || /^\w+Error\b/.test(String(details.error)));
