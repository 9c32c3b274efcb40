import type { Spending } from "../../../api/campaigns.ts";
import type { Cycle } from "../../../api/cycles.ts";
import { oneLine, printable, table } from "../../../lib/terminal/output.ts";
import { ownCommand } from "../../../lib/terminal/own-command.ts";
import { describeGates } from "../../releases/index.ts";
import type { PullRequest } from "../pull-request.ts";

function describeSpending({ calls, known_cost, unpriced_calls }: Spending): string {
  const cost = `cost ${Number(known_cost.toPrecision(3))}`;
  if (unpriced_calls === 0) return `${calls} calls, ${cost}`;
  return `${calls} calls, ${known_cost > 0 ? `${cost} and more` : "cost unknown"} (${unpriced_calls} had no price)`;
}

export function describeCycle({ id, ending }: Cycle): string {
  if (!ending)
    return `Cycle ${id} is still open. A running service resumes it, and so does this command; --cancel stops it.`;
  const { attempts = [], report, spent } = ending.result ?? {};
  const tried = attempts.map(({ generation, score, rejected, prompt }) => [
    generation,
    score?.toFixed(2),
    rejected ?? (generation === 0 ? "(baseline)" : oneLine(prompt).slice(0, 80)),
  ]);
  return [
    tried.length > 0 && table(["GENERATION", "VALIDATION", "IDEA"], tried),
    report && describeGates(report.gates),
    spent?.calls && describeSpending(spent),
    oneLine(ending.note),
    ending.release_id &&
      report?.verdict !== "regressed" &&
      `Review it with: ${ownCommand(`release approve ${ending.release_id}`)}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export const describePullRequest = ({ url, repo, branch, path, title, body }: PullRequest): string =>
  url
    ? `\nOpened ${oneLine(url)}`
    : printable(`\nWith --open, this would go to ${repo}, as ${path} on ${branch}:\n\n${title}\n\n${body}`);
