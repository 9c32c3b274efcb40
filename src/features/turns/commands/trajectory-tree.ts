import type { Feedback } from "../../../api/feedback.ts";
import type { Trajectory, TurnDetail, Usage } from "../../../api/turns.ts";
import { usageText } from "../../../api/usage-text.ts";
import { formatDuration } from "../../../lib/durations.ts";
import { dim, oneLine } from "../../../lib/terminal/output.ts";
import { ownCommand } from "../../../lib/terminal/own-command.ts";
import { truncate } from "../../../lib/text.ts";
import { describeEvaluation } from "../../../model/feedback.ts";
import { EVIDENCE, type Verdict } from "../../../model/outcome.ts";
import { paintOutcome } from "../../outcome-text.ts";

const MAX_TEXT_LENGTH = 160;
const MAX_DEPTH = 20;

interface Branch {
  startedAt: string;
  subAgent: string | null;
  headline: string;
  notes: string[];
  /** Set for a sub-agent, whose calls hang below it. */
  spanId?: string | null;
}

const brief = (value: unknown): string =>
  truncate(oneLine(typeof value === "string" ? value : JSON.stringify(value)), MAX_TEXT_LENGTH);
const note = (name: string, value: unknown): string[] => (value === null ? [] : [`${dim(`${name}:`)} ${brief(value)}`]);
const tokens = (usage: Usage | null): string => (usage ? `  ${usageText(usage)}` : "");

function verdict({ outcome, evidence, duration_ms }: Verdict & { duration_ms: number | null }): string {
  const duration = duration_ms === null ? "" : `  ${formatDuration(duration_ms)}`;
  return `${paintOutcome(outcome)} ${dim(`(${EVIDENCE[evidence]})`)}${duration}`;
}

function branchesOf({ model_calls, tool_calls, sub_agents }: Trajectory): Branch[] {
  const branch = (
    call: Trajectory["model_calls" | "tool_calls" | "sub_agents"][number],
    title: string,
    notes: string[],
    suffix = "",
  ): Branch => ({
    startedAt: call.started_at,
    subAgent: call.sub_agent,
    headline: `${brief(title)}  ${verdict(call)}${suffix}`,
    notes: [...notes, ...note("error", call.error)],
  });
  return [
    ...model_calls.map((call) => branch(call, `model ${call.model ?? ""}`, [], tokens(call.usage))),
    ...tool_calls.map((call) =>
      branch(call, `tool ${call.name}`, [...note("arguments", call.arguments), ...note("result", call.result)]),
    ),
    ...sub_agents.map((agent) => ({
      ...branch(agent, `sub-agent ${agent.name ?? ""}`, [
        ...note("input", agent.input),
        ...note("output", agent.output),
      ]),
      spanId: agent.span_id,
    })),
  ].sort((a, b) => Date.parse(a.startedAt) - Date.parse(b.startedAt));
}

function feedbackNotes({ source, name, score, dimensions, evaluation, comment, correction }: Feedback): string[] {
  const scores = Object.entries(dimensions ?? {}).map(([dimension, value]) => `${dimension} ${value}`);
  const said = [name, score?.toFixed(2), ...scores, describeEvaluation(evaluation), comment]
    .filter(Boolean)
    .join(" · ");
  return [...note(source, said || null), ...note("correction", correction)].map((line) => `  ${line}`);
}

export function describeTrajectory(turn: TurnDetail): string {
  const below = Map.groupBy(branchesOf(turn), ({ subAgent }) => subAgent);
  const draw = (subAgent: string | null, indent: string): string[] =>
    (below.get(subAgent) ?? []).flatMap(({ headline, notes, spanId }, index, { length }) => {
      const [joint, stem] = index === length - 1 ? ["└─ ", "   "] : ["├─ ", "│  "];
      const children = !spanId
        ? []
        : indent.length < MAX_DEPTH * 3
          ? draw(spanId, indent + stem)
          : [`${indent}${stem}… see --json`];
      return [indent + joint + headline, ...notes.map((text) => `${indent}${stem}  ${text}`), ...children];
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
