// A try ends at its first call without a recording, since what would follow answers replay's own words.
import type { Run } from "../../../api/rollouts.ts";
import type { Task } from "../../../api/tasks.ts";
import type { Judge } from "../../loop/index.ts";

const wasCut = ({ tool_calls }: Run): boolean => tool_calls?.some(({ unrecorded }) => unrecorded) ?? false;

const NOT_SHOWN = { dimensions: { work: 0 }, feedback: "No recording or check shows that its last call is right." };

function callChecksOf({ expect, ...task }: Task): Task {
  const { calls, may_call, no_failed_calls, tools_not_called } = expect ?? {};
  return { ...task, expect: { calls, may_call, no_failed_calls, tools_not_called, no_other_actions: true } };
}

/** A try that was cut has no answer, and is good only if it made all the calls that its task names. */
export const tryJudges = (judges: Judge[]): Judge[] =>
  judges.map((judge) => ({
    ...judge,
    judge(task, run, ask) {
      if (!wasCut(run)) return judge.judge(task, run, ask);
      if (judge.kind === "model") return null;
      return task.expect?.calls?.length ? judge.judge(callChecksOf(task), run, ask) : NOT_SHOWN;
    },
  }));
