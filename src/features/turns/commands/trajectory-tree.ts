import type { Feedback } from "../../../api/feedback.ts";
import { callsText, stepCountOf, usageText } from "../../../api/turn-steps.ts";
import type { Step, StepPage, StepQuery, Totals, TurnOutline, Usage } from "../../../api/turns.ts";
import { formatDuration } from "../../../lib/durations.ts";
import { formatCost } from "../../../lib/money.ts";
import { dim, oneLine } from "../../../lib/terminal/output.ts";
import { ownCommand } from "../../../lib/terminal/own-command.ts";
import { asDisplayText, truncate } from "../../../lib/text.ts";
import { describeEvaluation } from "../../../model/feedback.ts";
import { EVIDENCE, type Verdict } from "../../../model/outcome.ts";
import { paintOutcome } from "../../outcome-text.ts";

const MAX_TEXT_LENGTH = 160;
const MAX_DEPTH = 20;

const brief = (value: unknown): string => truncate(oneLine(asDisplayText(value)), MAX_TEXT_LENGTH);
const note = (name: string, value: unknown): string[] => (value === null ? [] : [`${dim(`${name}:`)} ${brief(value)}`]);
const tokens = (usage: Usage | null): string => (usage ? `  ${usageText(usage)}` : "");
const cost = ({ cost_usd }: { cost_usd: number | null }): string =>
  cost_usd === null ? "" : `  ${formatCost(cost_usd)}`;
const totalsNote = (totals: Totals): string => `${dim("totals:")} ${callsText(totals)}`;

function verdict({ outcome, evidence, duration_ms }: Verdict & { duration_ms: number | null }): string {
  const duration = duration_ms === null ? "" : `  ${formatDuration(duration_ms)}`;
  return `${paintOutcome(outcome)} ${dim(`(${EVIDENCE[evidence]})`)}${duration}`;
}

function describeStep(step: Step): [headline: string, notes: string[]] {
  const headline = (title: string): string => `${brief(title)}  ${verdict(step)}`;
  if (step.role === "model") return [headline(`model ${step.model ?? ""}`) + tokens(step.usage) + cost(step), []];
  if (step.role === "tool")
    return [headline(`tool ${step.name}`), [...note("arguments", step.arguments), ...note("result", step.result)]];
  const notes = [totalsNote(step.totals), ...note("input", step.input), ...note("output", step.output)];
  return [headline(`sub-agent ${step.name ?? ""}`) + tokens(step.totals.usage), notes];
}

function feedbackNotes({
  source,
  name,
  score,
  dimensions,
  evaluation,
  answer,
  comment,
  correction,
}: Feedback): string[] {
  const answered = answer !== undefined && (answer ? "yes" : "no");
  const scores = Object.entries(dimensions ?? {}).map(([dimension, value]) => `${dimension} ${value}`);
  const said = [name, score?.toFixed(2), ...scores, describeEvaluation(evaluation), answered, comment]
    .filter(Boolean)
    .join(" · ");
  return [...note(source, said || null), ...note("correction", correction)].map((line) => `  ${line}`);
}

export const assessmentNotes = ({ feedback, findings }: Pick<TurnOutline, "feedback" | "findings">): string[] => [
  ...feedback.flatMap(feedbackNotes),
  ...findings.flatMap(({ title }) => note("finding", title)),
];

type Asked = Partial<Pick<StepQuery, "sub_agent" | "outcome" | "q">>;

/** Steps that a filter found stand in one list, since their sub-agents may not be among them. */
function drawSteps({ items, folded }: StepPage, { sub_agent: top, outcome, q }: Asked): string[] {
  const isFlat = Boolean(outcome || q);
  const below = Map.groupBy(isFlat ? [] : items, ({ sub_agent }) => sub_agent);
  const draw = (steps: Step[], indent: string): string[] =>
    steps.flatMap((step, index) => {
      const [joint, stem] = index === steps.length - 1 ? ["└─ ", "   "] : ["├─ ", "│  "];
      const [headline, content] = describeStep(step);
      const isFolded = folded || isFlat || indent.length >= MAX_DEPTH * 3;
      const hasSteps = step.role === "agent" && stepCountOf(step.totals) > 0;
      const notes = [
        ...note("in", isFlat && step.sub_agent ? `--sub-agent ${step.sub_agent}  ${step.sub_agent_name ?? ""}` : null),
        ...content,
        ...note("error", step.error),
        ...note("its steps", hasSteps && isFolded ? `--sub-agent ${step.key}` : null),
      ];
      const inner = isFolded ? [] : draw(below.get(step.key) ?? [], indent + stem);
      return [indent + joint + headline, ...notes.map((text) => `${indent}${stem}  ${text}`), ...inner];
    });
  return draw(isFlat ? items : (below.get(top ?? null) ?? []), "");
}

function pageNotes({ items, total, next_cursor, folded, totals }: StepPage, asked: Asked): string[] {
  if (total === 0 && (asked.sub_agent || asked.outcome || asked.q)) return ["No step matches."];
  return [
    ...note("more steps", next_cursor && `--cursor ${next_cursor}  (${items.length} of ${total} shown)`),
    ...note("failed steps", folded && totals.tool_calls.failed > 0 ? "--outcome failed" : null),
  ];
}

export function describeTurn(page: StepPage, asked: Asked): string {
  const turn = page.turn as NonNullable<StepPage["turn"]>;
  const remarks = [
    turn.kind,
    turn.started_at,
    turn.attempts > 1 && `${turn.attempts} attempts`,
    !turn.complete && "incomplete",
    turn.truncated && "truncated",
    turn.release_id,
    turn.conversation_id,
  ];
  return [
    `${oneLine(turn.agent)}  ${verdict(turn)}${tokens(turn.usage)}${cost(turn)}`,
    dim(oneLine(remarks.filter(Boolean).join(" · "))),
    ...note("input", turn.input ?? "(not captured)"),
    ...drawSteps(page, asked),
    ...pageNotes(page, asked),
    totalsNote(page.totals),
    ...note("error", turn.error),
    ...note("spans", turn.derivation_error === undefined ? null : `${ownCommand("trajectories spans")} ${turn.id}`),
    ...note("output", turn.output ?? (turn.outcome === "ok" || turn.input === null ? "(not captured)" : "(none)")),
    ...note("reward", turn.reward === null ? "none yet" : `${turn.reward.toFixed(2)} (${turn.reward_source})`),
    ...assessmentNotes(turn),
  ].join("\n");
}
