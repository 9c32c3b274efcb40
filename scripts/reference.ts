// `npm run docs`: writes docs/reference/ from the API's contracts and the command line's definition.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { apiPages } from "./reference-api.ts";
import { commandsPage } from "./reference-commands.ts";

export const REFERENCE = join(import.meta.dirname, "../docs/reference");
const NOTICE = "<!-- `npm run docs` writes this page from the source. Do not edit it. -->";

/** Each page's text, by its file name. */
export async function referencePages(): Promise<Record<string, string>> {
  const pages = Object.entries({ "commands.md": commandsPage(), ...(await apiPages()) });
  return Object.fromEntries(
    pages.map(([file, blocks]) => [file, `${[NOTICE, ...blocks].filter(Boolean).join("\n\n")}\n`]),
  );
}

if (import.meta.main) {
  mkdirSync(REFERENCE, { recursive: true });
  for (const [file, text] of Object.entries(await referencePages())) writeFileSync(join(REFERENCE, file), text);
}
