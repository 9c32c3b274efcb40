import { existsSync, rmSync } from "node:fs";
import { type ChangeReport, makeChanges } from "../changes.ts";
import type { Keys } from "../plugin-keys.ts";
import { CODING_AGENT_IDS, CODING_AGENTS, type CodingAgentId } from "./agents.ts";
import { keyHolder } from "./connect.ts";
import { planKeeping } from "./dropping.ts";
import { diffOf, folderOf, openHome, receiptPath, restoring, variablesPath, withoutOurs } from "./home.ts";

export const connectedAgents = (named?: string): CodingAgentId[] =>
  CODING_AGENT_IDS.filter((id) => existsSync(receiptPath(id, folderOf(id, named))));

export async function disconnectAgent(
  id: CodingAgentId,
  options: { home?: string; dryRun?: boolean },
  keys: Keys,
): Promise<ChangeReport> {
  const [home, dry_run] = [openHome(id, options.home), options.dryRun === true];
  const { folder, receipt } = home;
  if (!receipt) return { home: folder, dry_run, changes: [], notes: [] };

  const { text, kept } = withoutOurs(home);
  const key = await keys.find(receipt.key);
  const revocation = keys.revocation(key, keyHolder(id));
  // A session that is still open goes on sending, so the policy stays for as long as its key works.
  const keeping = await planKeeping(keys, receipt, revocation.length > 0 ? key : undefined);
  const removals = [variablesPath(folder), receiptPath(id, folder)]
    .filter((file) => existsSync(file))
    .map((file) => ({ what: `remove ${file}`, make: () => rmSync(file) }));
  const notes = [
    kept.length > 0 && `These stay, since they were changed after connecting: ${kept.join(", ")}`,
    receipt.key !== undefined && !key && `The key is not from ${keys.place}, so it still works.`,
    receipt.policy && keeping.length === 0 && `The content policy of ${receipt.agent} stays as it is.`,
    `If ${CODING_AGENTS[id].title} is running, restart it.`,
    "Turns that reached the service stay there.",
  ];
  return {
    home: folder,
    dry_run,
    changes: await makeChanges([...restoring(home, text), ...revocation, ...keeping, ...removals], dry_run),
    diff: diffOf(home, text),
    notes: notes.filter((note) => typeof note === "string"),
  };
}
