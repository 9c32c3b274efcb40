import type { TurnKind } from "../model/attributes.ts";
import type { Evidence, Outcome } from "../model/outcome.ts";

/** Throughout a trajectory, null means not captured or not reported. */
export interface Usage {
  input_tokens: number | null;
  output_tokens: number | null;
  /** Parts of the input. */
  cache_read_tokens: number | null;
  cache_write_tokens: number | null;
  /** Part of the output. */
  reasoning_tokens: number | null;
}

interface Call {
  /** Null for a tool call that left no span and was recovered from the messages. */
  span_id: string | null;
  /** The span of the sub-agent that made the call, or null for the turn's own agent. */
  sub_agent: string | null;
  started_at: string;
  duration_ms: number | null;
  outcome: Outcome;
  evidence: Evidence;
  error: string | null;
}

export interface ModelCall extends Call {
  provider: string | null;
  model: string | null;
  usage: Usage | null;
  output: string | null;
  /** The `call_id` of each tool call that it asked for, in its order. */
  tool_call_ids: string[] | null;
}

export interface ToolCall extends Call {
  name: string;
  call_id: string | null;
  arguments: unknown;
  result: unknown;
  exit_code: number | null;
}

export interface SubAgent extends Call {
  name: string | null;
  input: string | null;
  output: string | null;
}

/** What a turn is known by in lists as well as on its own. */
export interface TurnHeadline {
  id: string;
  trace_id: string;
  agent: string;
  conversation_id: string | null;
  run_id: string | null;
  user_id: string | null;
  channel: string | null;
  dialect: string;
  environment: string | null;
  kind: TurnKind;
  complete: boolean;
  outcome: Outcome;
  started_at: string;
  duration_ms: number;
  input: string | null;
  output: string | null;
  usage: Usage | null;
  provider: string | null;
  model: string | null;
  prompt_hash: string | null;
  entry_path: string | null;
  /** The release whose prompt was sent to the model, which without its model does not make a `release_id`. */
  release_digest: string | null;
  release_id: string | null;
  /** Only on what stands for a trace whose turns could not be derived. */
  derivation_error?: string;
}

export interface Trajectory extends TurnHeadline {
  /** The harness's own name for the agent, which differs from `agent` on a host with several. */
  harness_agent: string | null;
  task_id: string | null;
  reward: number | null;
  evidence: Evidence;
  error: string | null;
  attempts: number;
  /** Whether an emitter cut content or dropped attributes. */
  truncated: boolean;
  system_prompt: string | null;
  tools: string[] | null;
  tool_definitions: unknown[] | null;
  model_calls: ModelCall[];
  tool_calls: ToolCall[];
  sub_agents: SubAgent[];
}

/** The id names the trace and the turn's top span, so it is the same after any rebuild. See aliases.ts for former ones. */
export const trajectoryId = (traceId: string, spanId: string): string => `${traceId}-${spanId}`;

export const traceIdOf = (id: string): string | undefined => /^([0-9a-f]{32})-[0-9a-f]{16}$/.exec(id)?.[1];
