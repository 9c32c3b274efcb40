/** GenAI semantic-convention names. The OpenTelemetry package marks its copies as moved, so we keep our own. */
export const GEN_AI = {
  operation: "gen_ai.operation.name",
  agentName: "gen_ai.agent.name",
  conversationId: "gen_ai.conversation.id",
  provider: "gen_ai.provider.name",
  requestModel: "gen_ai.request.model",
  responseModel: "gen_ai.response.model",
  responseId: "gen_ai.response.id",
  finishReasons: "gen_ai.response.finish_reasons",
  /** Includes cached tokens. */
  inputTokens: "gen_ai.usage.input_tokens",
  /** Includes reasoning tokens. */
  outputTokens: "gen_ai.usage.output_tokens",
  cacheReadTokens: "gen_ai.usage.cache_read.input_tokens",
  cacheWriteTokens: "gen_ai.usage.cache_creation.input_tokens",
  reasoningTokens: "gen_ai.usage.reasoning.output_tokens",
  inputMessages: "gen_ai.input.messages",
  outputMessages: "gen_ai.output.messages",
  systemInstructions: "gen_ai.system_instructions",
  toolDefinitions: "gen_ai.tool.definitions",
  toolName: "gen_ai.tool.name",
  toolCallId: "gen_ai.tool.call.id",
  toolArguments: "gen_ai.tool.call.arguments",
  toolResult: "gen_ai.tool.call.result",
} as const;

/** General semantic-convention names that recorders write and the service reads. */
export const OTEL = {
  serviceName: "service.name",
  environment: "deployment.environment.name",
  errorType: "error.type",
  exitCode: "process.exit.code",
  /** The program whose exit code a command returned; a name only, so it is sent with content off too. */
  executable: "process.executable.name",
  httpStatus: "http.response.status_code",
  sessionId: "session.id",
  userId: "user.id",
} as const;

/** Our own names. They are public: docs/attributes.md describes each. */
export const SPANWHEEL = {
  agent: "spanwheel.agent",
  recorder: "spanwheel.recorder",
  outcome: "spanwheel.outcome",
  evidence: "spanwheel.outcome.evidence",
  kind: "spanwheel.kind",
  runId: "spanwheel.run.id",
  taskId: "spanwheel.task.id",
  channel: "spanwheel.channel",
  attempts: "spanwheel.attempts",
  promptHash: "spanwheel.prompt.hash",
  releaseDigest: "spanwheel.release.digest",
  entryPath: "spanwheel.entry_path",
  tools: "spanwheel.tools",
  wrapperCallId: "spanwheel.tool.wrapper_call_id",
  droppedSpans: "spanwheel.dropped_spans",
  truncated: "spanwheel.truncated",
  /** Marks a span that was a log record, and holds a body that is not a table. */
  logRecord: "spanwheel.log.record",
  logBody: "spanwheel.log.body",
  contentDropped: "spanwheel.content.dropped",
  contentWithheld: "spanwheel.content.withheld",
} as const;

export const OPERATION = { agent: "invoke_agent", model: "chat", tool: "execute_tool" } as const;

export const TURN_KINDS = ["user", "subagent", "cron", "heartbeat", "rollout"] as const;
export type TurnKind = (typeof TURN_KINDS)[number];

export const EVALUATION_EVENT = "gen_ai.evaluation.result";
