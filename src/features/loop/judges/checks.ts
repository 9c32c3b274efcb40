import type { Judgement } from "../../../api/campaigns.ts";
import type { Run, RunToolCall } from "../../../api/rollouts.ts";
import type { Expectation, Task } from "../../../api/tasks.ts";
import { meanOf } from "../../../lib/statistics.ts";
import { normalised } from "../../tasks/index.ts";
import { callFaults } from "./calls.ts";
import type { Judge } from "./judge.ts";
import { relapseIn } from "./relapses.ts";

/** Each finding is null when its check held, else what was wrong. */
type Findings = (string | null)[];

function answerFindings(expect: Expectation, output: string): Findings {
  const answer = normalised(output);
  const has = (text: string): boolean => answer.includes(normalised(text));
  const exact = expect.answer_equals === undefined ? [] : [expect.answer_equals];
  return [
    ...exact.map((text) => (answer === normalised(text) ? null : `The answer should be "${text}".`)),
    ...(expect.answer_contains ?? []).map((text) => (has(text) ? null : `The answer should mention "${text}".`)),
    ...(expect.answer_excludes ?? []).map((text) => (has(text) ? `The answer should not say "${text}".` : null)),
  ];
}

function toolFindings(expect: Expectation, calls: RunToolCall[]): Findings {
  const called = (tool: string): boolean => calls.some(({ name }) => name === tool);
  return [
    ...(expect.tools_called ?? []).map((tool) => (called(tool) ? null : `${tool} should have been called.`)),
    ...(expect.tools_not_called ?? []).map((tool) => (called(tool) ? `${tool} should not have been called.` : null)),
  ];
}

function outcomeFindings(calls: RunToolCall[]): Findings {
  if (calls.length === 0) return ["No tool was called."];
  return calls.map(({ name, outcome, error }) => {
    if (outcome === "ok") return null;
    return outcome === "failed"
      ? `${name} failed${error ? `: ${error}` : "."}`
      : `Nothing shows that ${name} succeeded.`;
  });
}

function findingsOf(expect: Expectation, { output, tool_calls }: Run): Record<string, Findings> {
  return {
    answer: answerFindings(expect, output ?? ""),
    // Calls that were not observed are not calls that were not made.
    tools_called: tool_calls ? toolFindings(expect, tool_calls) : [],
    tool_outcomes: tool_calls && expect.tools_succeed ? outcomeFindings(tool_calls) : [],
  };
}

export function checksOf(task: Task, run: Run): Judgement {
  // Other checks that held would leave half the score to a run that does again what the task was made for.
  const relapse = relapseIn(task, run);
  if (relapse) return { dimensions: { work: 0 }, feedback: relapse };
  const findings = findingsOf(task.expect ?? {}, run);
  const shares = Object.entries(findings).map(([name, ofKind]) => [
    name,
    meanOf(ofKind.map((finding) => Number(finding === null))),
  ]);
  const ofCalls = callFaults(task, run);
  const work = ofCalls?.reduce((score, { leaves }) => score * leaves, 1) ?? null;
  const dimensions = [...shares, ["work", work], ["verified", run.verified ?? null]];
  const faults = [
    ...(ofCalls ?? []).map(({ text }) => text),
    ...Object.values(findings).flat(),
    (run.verified ?? 1) < 1 && "The result failed its verification.",
  ];
  return {
    dimensions: Object.fromEntries(dimensions.filter(([, score]) => score !== null)),
    feedback: faults.filter(Boolean).join(" ") || "Every check held.",
  };
}

/** Scores a task's own `expect`, and the dispatcher's `verified` if it gave one. */
export const checksJudge = (): Judge => ({ name: "checks", kind: "deterministic", judge: checksOf });
