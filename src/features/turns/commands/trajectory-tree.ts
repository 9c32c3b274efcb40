import type { Feedback } from "../../../api/feedback.ts";
import { type Step, stepsOf, usageText } from "../../../api/turn-steps.ts";
import type { TurnDetail, Usage } from "../../../api/turns.ts";
import { formatDuration } from "../../../lib/durations.ts";
import { dim, oneLine } from "../../../lib/terminal/output.ts";
import { ownCommand } from "../../../lib/terminal/own-command.ts";
import { truncate } from "../../../lib/text.ts";
import { describeEvaluation } from "../../../model/feedback.ts";
import { EVIDENCE, type Verdict } from "../../../model/outcome.ts";
import { paintOutcome } from "../../outcome-text.ts";

const MAX_TEXT_LENGTH = 160;
const MAX_DEPTH = 20;

const brief = (value: unknown): string =>
  truncate(oneLine(typeof value === "string" ? value : JSON.stringify(value)), MAX_TEXT_LENGTH);
const note = (name: string, value: unknown): string[] => (value === null ? [] : [`${dim(`${name}:`)} ${brief(value)}`]);
const tokens = (usage: Usage | null): string => (usage ? `  ${usageText(usage)}` : "");

function verdict({ outcome, evidence, duration_ms }: Verdict & { duration_ms: number | null }): string {
  const duration = duration_ms === null ? "" : `  ${formatDuration(duration_ms)}`;
  return `${paintOutcome(outcome)} ${dim(`(${EVIDENCE[evidence]})`)}${duration}`;
}

function describeStep(step: Step): [headline: string, notes: string[]] {
  const headline = (title: string): string => `${brief(title)}  ${verdict(step)}`;
  if (step.role === "model") return [headline(`model ${step.model ?? ""}`) + tokens(step.usage), []];
  if (step.role === "tool")
    return [headline(`tool ${step.name}`), [...note("arguments", step.arguments), ...note("result", step.result)]];
  return [headline(`sub-agent ${step.name ?? ""}`), [...note("input", step.input), ...note("output", step.output)]];
}

function feedbackNotes({ source, name, score, dimensions, evaluation, comment, correction }: Feedback): string[] {
  const scores = Object.entries(dimensions ?? {}).map(([dimension, value]) => `${dimension} ${value}`);
  const said = [name, score?.toFixed(2), ...scores, describeEvaluation(evaluation), comment]
    .filter(Boolean)
    .join(" · ");
  return [...note(source, said || null), ...note("correction", correction)].map((line) => `  ${line}`);
}

export function describeTrajectory(turn: TurnDetail): string {
  const below = Map.groupBy(stepsOf(turn), ({ sub_agent }) => sub_agent);
  const draw = (subAgent: string | null, indent: string): string[] =>
    (below.get(subAgent) ?? []).flatMap((step, index, { length }) => {
      const [joint, stem] = index === length - 1 ? ["└─ ", "   "] : ["├─ ", "│  "];
      const [headline, content] = describeStep(step);
      const notes = [...content, ...note("error", step.error)].map((text) => `${indent}${stem}  ${text}`);
      const lines = [indent + joint + headline, ...notes];
      if (step.role !== "agent") return lines;
      return lines.concat(
        indent.length < MAX_DEPTH * 3 ? draw(step.key, indent + stem) : `${indent}${stem}… see --json`,
      );
    });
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
    `${oneLine(turn.agent)}  ${verdict(turn)}${tokens(turn.usage)}`,
    dim(oneLine(remarks.filter(Boolean).join(" · "))),
    ...note("input", turn.input ?? "(not captured)"),
    ...draw(null, ""),
    ...note("error", turn.error),
    ...note("spans", turn.derivation_error === undefined ? null : `${ownCommand("trajectories spans")} ${turn.id}`),
    ...note("output", turn.output ?? (turn.outcome === "ok" || turn.input === null ? "(not captured)" : "(none)")),
    ...note("reward", turn.reward === null ? "none yet" : `${turn.reward.toFixed(2)} (${turn.reward_source})`),
    ...turn.feedback.flatMap(feedbackNotes),
  ].join("\n");
}
