import type { Spending } from "../../../api/campaigns.ts";
import type { Change, Changes, Cycle } from "../../../api/cycles.ts";
import { describeFate, formatRating } from "../../../api/tournament-text.ts";
import type { Tournament } from "../../../api/tournaments.ts";
import { formatCost } from "../../../lib/money.ts";
import { oneLine, printable, quotedWhole, table } from "../../../lib/terminal/output.ts";
import { ownCommand } from "../../../lib/terminal/own-command.ts";
import { truncate } from "../../../lib/text.ts";
import { describeGates } from "../../releases/index.ts";
import type { PullRequest } from "../pull-request.ts";

function describeSpending({ calls, known_cost, unpriced_calls }: Spending): string {
  const cost = `cost ${Number(known_cost.toPrecision(3))}`;
  if (unpriced_calls === 0) return `${calls} calls, ${cost}`;
  return `${calls} calls, ${known_cost > 0 ? `${cost} and more` : "cost unknown"} (${unpriced_calls} had no price)`;
}

const EXAMPLES_SHOWN = 3;

function describeExamples(title: string, changes: Change[] = []): string | false {
  const lines = changes
    .slice(0, EXAMPLES_SHOWN)
    .flatMap(({ input, baseline, candidate }) => [
      `  "${oneLine(truncate(input, 100))}"`,
      `    before: ${oneLine(truncate(baseline, 200))}`,
      `    after:  ${oneLine(truncate(candidate, 200))}`,
    ]);
  return lines.length > 0 && [`${title} on ${changes.length}, such as:`, ...lines].join("\n");
}

function describeStandings(tournament: Tournament): string {
  const rows = tournament.standings.map((standing) => {
    const { id, model, rating, score, cost_usd } = standing;
    return [
      id,
      model,
      rating && formatRating(rating.mean),
      id && rating && `${formatRating(rating.low)} to ${formatRating(rating.high)}`,
      score?.mean.toFixed(2),
      score?.n,
      formatCost(cost_usd),
      describeFate(standing, tournament),
    ];
  });
  return table(["CANDIDATE", "MODEL", "RATING", "95% INTERVAL", "SCORE", "SAMPLES", "COST A RUN", "RESULT"], rows);
}

/** `edit` shows how a found prompt differs from the agent's own. */
export function describeCycle({ id, ending }: Cycle, changes: Changes | null, edit: string): string {
  if (!ending)
    return `Cycle ${id} is still open. A running service resumes it, and so does this command; --cancel stops it.`;
  const { attempts = [], tournament, candidate, report, spent } = ending.result ?? {};
  const found = attempts.length > 0 && candidate?.prompt?.text;
  const tried = attempts.map(({ generation, score, rejected, prompt, mode }) => [
    generation,
    score?.toFixed(2),
    rejected ??
      (generation === 0
        ? "(baseline)"
        : mode === "replace"
          ? "(an edit of the whole prompt)"
          : oneLine(prompt).slice(0, 80)),
  ]);
  return [
    tried.length > 0 && table(["GENERATION", "VALIDATION", "IDEA"], tried),
    tournament && describeStandings(tournament),
    found && (edit.trim() || `The best prompt:\n${quotedWhole(found)}`),
    report && describeGates(report.gates),
    describeExamples("Better", changes?.better),
    describeExamples("Worse", changes?.worse),
    spent?.calls && describeSpending(spent),
    oneLine(ending.note),
    ending.release_id &&
      report?.verdict !== "regressed" &&
      `Review it with: ${ownCommand(`release ${report?.verdict === "pass" ? "approve" : "show"} ${ending.release_id}`)}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export const describePullRequest = ({ url, repo, branch, path, title, body }: PullRequest): string =>
  url
    ? `\nOpened ${oneLine(url)}`
    : printable(`\nWith --open, this would go to ${repo}, as ${path} on ${branch}:\n\n${title}\n\n${body}`);
