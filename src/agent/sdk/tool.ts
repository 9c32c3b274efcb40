import { parseEmbedded } from "../../lib/json.ts";
import { type Snapshot, snapshot } from "../../model/recording/content.ts";
import { isStream, returnedEnding } from "./endings.ts";
import type { StepRecorder } from "./step-recorder.ts";
import type { Returned, Step, ToolDetails } from "./types.ts";

function capturable(result: unknown): unknown {
  if (result instanceof Response) return { status: result.status };
  return isStream(result) ? undefined : result;
}

export function recordTool<T>(steps: StepRecorder, details: ToolDetails, run: (call: Step) => T): Returned<T> {
  const { name, callId, command } = details;
  const capture = (value: unknown): Snapshot | undefined =>
    steps.config.settings.content ? snapshot(value) : undefined;
  // Taken first, since a tool may change its arguments.
  const parsedArguments = parseEmbedded(details.arguments);
  const given = capture(parsedArguments);
  let result: Snapshot | undefined;

  return steps.record({
    thrownEvidence: "error_type",
    // The span that comes second is not for the application.
    run: (step) => run(step),
    judge(value) {
      const parsed = parseEmbedded(value);
      result = capture(capturable(parsed));
      return returnedEnding(parsed, { name, given: command ? { command } : parsedArguments });
    },
    facts: (ending) => ({ type: "tool", ending, name, callId, command, arguments: given, result }),
  });
}
