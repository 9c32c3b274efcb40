import { oneLine, printable } from "../../lib/terminal/output.ts";

/** One thing that `connect` or `disconnect` does. A dry run lists the very same ones. */
export interface Change {
  what: string;
  make(): unknown;
}

export interface ChangeReport {
  home: string;
  dry_run: boolean;
  changes: string[];
  /** What changes in a coding agent's settings file. */
  diff?: string;
  notes: string[];
}

export async function makeChanges(changes: Change[], isDryRun: boolean): Promise<string[]> {
  if (!isDryRun) for (const change of changes) await change.make();
  return changes.map(({ what }) => what);
}

export function describeChanges({ dry_run, changes, diff = "", notes }: ChangeReport): string {
  const heading = changes.length === 0 ? "Nothing to change." : dry_run ? "Would do:" : "Done:";
  const list = [heading, ...changes.map((change) => `  ${oneLine(change)}`)].join("\n");
  return [list, printable(diff), notes.map(oneLine).join("\n")].filter(Boolean).join("\n\n");
}
