import type { ReactNode } from "react";
import type { Expectation, Task } from "../../api/tasks.ts";
import { Facts } from "../components/layout.tsx";
import { LongText } from "../components/text.tsx";

const quoted = (texts: string[] = []): string => texts.map((text) => `“${text}”`).join(", ");

export function checksOf(expect: Expectation | null | undefined): string[] {
  const { answer_equals, answer_contains, answer_excludes, tools_called, tools_not_called } = expect ?? {};
  return [
    answer_equals !== undefined && `answers ${quoted([answer_equals])}`,
    answer_contains?.length && `mentions ${quoted(answer_contains)}`,
    answer_excludes?.length && `does not say ${quoted(answer_excludes)}`,
    tools_called?.length && `calls ${tools_called.join(", ")}`,
    tools_not_called?.length && `does not call ${tools_not_called.join(", ")}`,
    expect?.tools_succeed && "its tool calls succeed",
  ].filter((check) => typeof check === "string");
}

export const TaskFacts = ({ task, more }: { task: Task; more?: Record<string, ReactNode> }): ReactNode => (
  <Facts
    of={{
      Request: <LongText text={task.input} />,
      Checks: checksOf(task.expect).join("; ") || <span className="absent">none, so only a judge can score it</span>,
      Reference: task.reference && <LongText text={task.reference} />,
      ...more,
    }}
  />
);
