import { parseEmbedded } from "../lib/json.ts";
import { table } from "../lib/terminal/output.ts";

/** One `--set name=json`. */
export function assignment(text: string): [string, unknown] {
  const [name = "", ...rest] = text.split("=");
  const typed = rest.join("=");
  // Wrapped in a list, a number, a flag or null is read as JSON too.
  const parsed = parseEmbedded(`[${typed}]`);
  return [name.replaceAll("-", "_"), Array.isArray(parsed) && parsed.length === 1 ? parsed[0] : typed];
}

export const describeSettings = (settings: object): string =>
  table(
    ["SETTING", "VALUE"],
    Object.entries(settings).map(([name, value]) => [name, JSON.stringify(value)]),
  );
