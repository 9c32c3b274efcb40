import type { ReactNode } from "react";
import type { Expectation, ExpectedCall, Task } from "../../api/tasks.ts";
import { asDisplayText } from "../../lib/text.ts";
import { Facts } from "../components/layout.tsx";
import { LongText } from "../components/text.tsx";
import { sentence } from "../lib/format.ts";
import { keyed } from "../lib/keyed.ts";
import { History } from "./history.tsx";

const quoted = (texts: string[] = []): string => texts.map((text) => `“${text}”`).join(", ");

const ARGUMENTS_SHOWN = 300;

interface Check {
  text: string;
  /** The arguments of the call that it is about. */
  given?: string;
}

const argumentsOf = ({ arguments: given }: ExpectedCall): string =>
  Object.entries(given)
    .map(([field, value]) => `${field}: ${asDisplayText(value)}`)
    .join(", ");

export function checksOf(expect: Expectation | null | undefined): Check[] {
  const { answer_equals, answer_contains, answer_excludes, tools_called, tools_not_called } = expect ?? {};
  const { calls, avoid_calls = [], no_other_actions, no_failed_calls, no_refusal } = expect ?? {};
  const makesNone = calls?.length === 0;
  const others = [
    makesNone && "calls no tool",
    answer_equals !== undefined && `answers ${quoted([answer_equals])}`,
    answer_contains?.length && `mentions ${quoted(answer_contains)}`,
    answer_excludes?.length && `does not say ${quoted(answer_excludes)}`,
    tools_called?.length && `calls ${tools_called.join(", ")}`,
    tools_not_called?.length && `does not call ${tools_not_called.join(", ")}`,
    expect?.tools_succeed && "its tool calls succeed",
    // Without any call, these two say nothing more.
    no_other_actions && !makesNone && `${calls ? "beyond that, " : ""}only looks things up`,
    expect?.may_call?.length && `may call ${expect.may_call.join(", ")}`,
    no_failed_calls && !makesNone && "no call fails",
    no_refusal && "does not turn the request away",
    expect?.no_false_success && "claims no success that its calls do not support",
    expect?.no_repeated_failure && "sends no failing call again",
  ].filter((text) => typeof text === "string");
  return [
    ...(calls ?? []).map((call) => ({
      text: `calls ${call.name}${call.mentions ? ` about ${call.mentions.join(", ")}` : ""}`,
      given: argumentsOf(call),
    })),
    ...avoid_calls.map((call) => ({ text: `does not repeat the failed ${call.name}`, given: argumentsOf(call) })),
    ...others.map((text) => ({ text })),
  ];
}

function Checks({ of }: { of: Task["expect"] }): ReactNode {
  const checks = keyed(checksOf(of));
  if (checks.length === 0) return <span className="absent">none, so only a judge can score it</span>;
  return (
    <ul className="checks">
      {checks.map(({ key, text, given }) => (
        <li key={key}>
          <LongText text={sentence(text)} />{" "}
          {given && (
            <code className="muted">
              <LongText text={given} most={ARGUMENTS_SHOWN} />
            </code>
          )}
        </li>
      ))}
    </ul>
  );
}

export const TaskFacts = ({ task, more }: { task: Task; more?: Record<string, ReactNode> }): ReactNode => (
  <div className="task-facts">
    <Facts
      of={{
        History: task.history?.length ? <History key={task.history.length} of={task.history} /> : null,
        Request: <LongText text={task.input} />,
        Checks: <Checks of={task.expect} />,
        Guard: task.guard && "The agent did this well, and a candidate must too.",
        Reference: task.reference && <LongText text={task.reference} />,
        ...more,
      }}
    />
  </div>
);
