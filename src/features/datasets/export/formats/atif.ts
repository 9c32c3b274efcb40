import { promptOf, toolsOf } from "../chat.ts";
import { type Format, notPositive, rowEach, type Sample } from "../format.ts";
import type { Round } from "../rounds.ts";

/** Version 1.8 adds only audio, and some readers refuse it. */
const SCHEMA_VERSION = "ATIF-v1.7";

function stepOf({ model, text, uses }: Round): object {
  const { input_tokens, output_tokens, cache_read_tokens } = model?.usage ?? {};
  const step = {
    source: "agent",
    timestamp: (model ?? uses[0]?.call)?.started_at,
    model_name: model?.model ?? undefined,
    message: text,
    metrics: model?.usage
      ? { prompt_tokens: input_tokens, completion_tokens: output_tokens, cached_tokens: cache_read_tokens ?? undefined }
      : undefined,
  };
  if (uses.length === 0) return step;
  const tool_calls = uses.map(({ id, call, arguments: given }) => {
    const { call_id, outcome, evidence, error, exit_code, duration_ms } = call;
    const extra = { call_id, outcome, evidence, error, exit_code, duration_ms };
    return { tool_call_id: id, function_name: call.name, arguments: given, extra };
  });
  const results = uses.map(({ id, reply }) => ({ source_call_id: id, content: reply }));
  return { ...step, tool_calls, observation: { results } };
}

function stepsOf(sample: Sample): object[] {
  const prompt = promptOf(sample);
  const opening = prompt.map(({ role, content }, index) => ({
    source: role === "assistant" ? "agent" : role,
    message: content,
    timestamp: index === prompt.length - 1 ? sample.turn.started_at : undefined,
    is_copied_context: (role !== "system" && index < prompt.length - 1) || undefined,
  }));
  return [...opening, ...sample.rounds.map(stepOf)].map((step, index) => ({ step_id: index + 1, ...step }));
}

function trajectoryOf(sample: Sample): object {
  const { turn, reward, reward_source, correction } = sample;
  const { trace_id, kind, outcome, evidence, error, release_id, duration_ms, sub_agents } = turn;
  const steps = stepsOf(sample);
  return {
    schema_version: SCHEMA_VERSION,
    trajectory_id: turn.id,
    session_id: turn.conversation_id ?? turn.id,
    agent: {
      name: turn.agent,
      version: release_id ?? turn.prompt_hash ?? "unknown",
      model_name: turn.model,
      tool_definitions: toolsOf(turn),
    },
    steps,
    final_metrics: {
      total_prompt_tokens: turn.usage?.input_tokens,
      total_completion_tokens: turn.usage?.output_tokens,
      total_steps: steps.length,
    },
    extra: {
      trace_id,
      kind,
      outcome,
      evidence,
      error,
      reward,
      reward_source,
      correction,
      release_id,
      duration_ms,
      sub_agents,
    },
  };
}

/** A record and not a lesson: failed and unscored turns are in it, and say so, unless a minimum reward is given. */
export const atif: Format = {
  screen: (turn, minReward) => (minReward === null ? undefined : notPositive(turn, minReward)),
  rows: rowEach(trajectoryOf),
};
