import { createContextKey, type Span, trace } from "@opentelemetry/api";
import { asText } from "../../lib/json.ts";
import { failed, isUnfinished, ok, unknown } from "../../model/outcome.ts";
import { captureJson, snapshot } from "../../model/recording/content.ts";
import type { Ending } from "../../model/recording/steps.ts";
import { returnedEnding } from "./endings.ts";
import { activeContext, runInContext } from "./globals.ts";
import type { StepRecorder } from "./step-recorder.ts";
import type { Returned, Turn, TurnDetails } from "./types.ts";

/** What the steps inside a turn know of it. */
interface TurnState {
  span: Span;
  trajectoryId?: string;
  lastModelCall?: Ending;
}

const TURN = createContextKey("spanwheel.turn");

export const enclosingTurn = (): TurnState | undefined => activeContext().getValue(TURN) as TurnState | undefined;

const isData = (value: unknown): boolean =>
  typeof value === "object" &&
  value !== null &&
  (Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype) &&
  Object.keys(value).length > 0;

export function recordTurn<T>(steps: StepRecorder, details: TurnDetails, run: (turn: Turn) => T): Returned<T> {
  const around = enclosingTurn();
  const outer = around?.span.isRecording() ? around : undefined;
  let state: TurnState | undefined;
  let output: string | undefined;

  return steps.record({
    thrownEvidence: "run_error",
    // A queue or a timer can carry the context of a turn that is long over.
    parent: around?.trajectoryId && !outer ? trace.deleteSpan(activeContext()) : undefined,
    run(step, span) {
      const traceId = span.isRecording() ? span.spanContext().traceId : undefined;
      const trajectoryId = traceId && (outer?.trajectoryId ?? `${traceId}-${span.spanContext().spanId}`);
      const answer = (text: string): void => {
        output = asText(text);
      };
      state = { span, trajectoryId };
      return runInContext(activeContext().setValue(TURN, state), () => run({ ...step, traceId, trajectoryId, answer }));
    },
    judge(value) {
      const ending = returnedEnding(value);
      const { maxContentChars } = steps.config.settings;
      if (ending.verdict.outcome === "failed" || (!output && isUnfinished(ending.verdict))) return ending;
      output ??= isData(value) ? captureJson(snapshot(value), maxContentChars).json : asText(value);
      // An apology that the application made up after the model failed is no answer.
      const last = state?.lastModelCall;
      if (last?.verdict.outcome === "failed") return { ...last, verdict: failed("model_error") };
      return { verdict: output ? ok("answer") : unknown() };
    },
    attributes: () => details.attributes,
    facts: (ending) => ({
      type: "turn",
      ending,
      kind: details.kind ?? (outer ? "subagent" : "user"),
      agentName: details.name,
      conversationId: details.conversationId,
      userId: details.userId,
      taskId: details.taskId,
      systemPrompt: details.systemPrompt,
      toolNames: details.tools,
      input: details.input,
      output,
    }),
  });
}
