import { failed, isUnfinished, ok, unknown } from "../../model/outcome.ts";
import type { Ending, ModelFacts } from "../../model/recording/steps.ts";
import { returnedEnding } from "./endings.ts";
import { readReply } from "./replies.ts";
import type { StepRecorder } from "./step-recorder.ts";
import { enclosingTurn } from "./turn.ts";
import type { ModelCall, ModelDetails, ModelReply, Returned } from "./types.ts";

function judge(ofValue: Ending, { text, finishReason, outputTokens }: ModelReply): Ending {
  if (ofValue.verdict.outcome === "failed") return ofValue;
  if (finishReason === "error") return { verdict: failed("model_error") };
  if (text || finishReason || outputTokens) return { verdict: ok("answer") };
  return isUnfinished(ofValue.verdict) ? ofValue : { verdict: unknown() };
}

function factsOf({ model, provider }: ModelDetails, reply: ModelReply, ending: Ending): ModelFacts {
  const { text, inputTokens: input, outputTokens: output, cacheReadTokens: cacheRead } = reply;
  return {
    type: "model",
    ending,
    model,
    provider,
    responseId: reply.responseId,
    responseModel: reply.responseModel,
    finishReason: reply.finishReason,
    usage: { input, output, cacheRead, cacheWrite: reply.cacheWriteTokens, reasoning: reply.reasoningTokens },
    output: text ? { value: [{ type: "text", content: text }], cut: false } : undefined,
  };
}

export function recordModel<T>(steps: StepRecorder, details: ModelDetails, run: (call: ModelCall) => T): Returned<T> {
  const turn = enclosingTurn();
  let known: ModelReply = {};
  const reply = (more: ModelReply): void => {
    known = { ...known, ...Object.fromEntries(Object.entries({ ...more }).filter(([, value]) => value !== undefined)) };
  };

  return steps.record({
    thrownEvidence: "model_error",
    run: (step) => run({ ...step, reply }),
    judge(value) {
      known = { ...readReply(value), ...known };
      return judge(returnedEnding(value), known);
    },
    facts(ending) {
      if (turn) turn.lastModelCall = ending;
      return factsOf(details, known, ending);
    },
  });
}
