// Everything in this file is public.
import type { TracerProvider } from "@opentelemetry/api";
import type { TurnKind } from "../../model/attributes.ts";
import type { Outcome } from "../../model/outcome.ts";

export type { Outcome, TurnKind };

/** An option that is left out comes from the variable named beside it. */
export interface SpanwheelOptions {
  /** The agent's name in Spanwheel. `SPANWHEEL_AGENT`. */
  agent?: string;
  /** The service's address. `SPANWHEEL_ENDPOINT`, then OpenTelemetry's variables, then `http://127.0.0.1:4318`. */
  endpoint?: string;
  /** `SPANWHEEL_KEY`. */
  key?: string;
  /** Further request headers. */
  headers?: Record<string, string>;
  /** Such as production or staging. `SPANWHEEL_ENVIRONMENT`. */
  environment?: string;
  /** Whether messages, arguments, results and error text are sent. `SPANWHEEL_CONTENT`; off by default. */
  content?: boolean;
  /** The longest content attribute. `SPANWHEEL_MAX_CONTENT_CHARS`; 32,768 by default. */
  maxContentChars?: number;
  /** Where spans wait for the service. `SPANWHEEL_SPOOL_DIR`; by default, below `~/.local/state/spanwheel/spool`. */
  spoolDir?: string;
  /** A fuller spool drops its oldest spans. `SPANWHEEL_SPOOL_MAX_MB`; 128 by default. */
  spoolMaxMb?: number;
  /** When false, wrapped functions run and nothing is recorded. `SPANWHEEL_ENABLED`. */
  enabled?: boolean;
  /** The provider to record through, if it is not the globally registered one. */
  tracerProvider?: TracerProvider;
  /** The time in milliseconds since 1970, for simulations and imports. */
  clock?: () => number;
  /** Gets each warning. By default they go to standard error. */
  onWarning?: (message: string) => void;
}

export interface OutcomeDetails {
  /** What went wrong. It is sent only with content on. */
  error?: string | Error;
  exitCode?: number;
}

export interface Step {
  /** States how this step ended, in place of a judgement of its result. A later throw overrules `ok`. */
  outcome(outcome: Outcome, details?: OutcomeDetails): void;
}

export interface TurnDetails {
  /** What the user asked. */
  input?: string;
  /** Tells the agents of one application apart, such as a sub-agent from its parent. */
  name?: string;
  /** `user` by default, and `subagent` inside another turn. */
  kind?: TurnKind;
  conversationId?: string;
  userId?: string;
  taskId?: string;
  /** Your own labels, such as a tenant, by which turns are filtered and grouped. They are sent with content off too. */
  attributes?: Record<string, string | number | boolean | undefined>;
  /** Its hash is always sent, and its text with content on. */
  systemPrompt?: string;
  /** The names of the tools that the model may call. */
  tools?: string[];
}

export interface Turn extends Step {
  /** Undefined when the turn is not recorded. */
  readonly traceId: string | undefined;
  /** The id under `/v1/trajectories`; for a sub-agent, that of the turn around it. Undefined when not recorded. */
  readonly trajectoryId: string | undefined;
  /** Gives the answer, where the wrapped function does not return it. */
  answer(text: string): void;
}

export interface ModelDetails {
  model: string;
  provider?: string;
}

export interface ModelReply {
  text?: string;
  /** Includes cached tokens. */
  inputTokens?: number;
  /** Includes reasoning tokens. */
  outputTokens?: number;
  cacheReadTokens?: number;
  cacheWriteTokens?: number;
  reasoningTokens?: number;
  finishReason?: string;
  responseId?: string;
  responseModel?: string;
}

export interface ModelCall extends Step {
  /** Describes the reply, where the wrapped function does not return one in a known format. Calls add up. */
  reply(reply: ModelReply): void;
}

export interface ToolDetails {
  name: string;
  /** The id under which the model asked for the call. */
  callId?: string;
  /** A value, or JSON text as models write it. */
  arguments?: unknown;
  /** The shell command that the tool runs. Only the program's name is taken, for accepted exit codes. */
  command?: string;
}

/** Exactly one of the four ids names the turn. */
export interface FeedbackDetails {
  trajectoryId?: string;
  traceId?: string;
  runId?: string;
  /** The conversation's latest turn at `givenAt`. It needs the `agent` option, or a key bound to an agent. */
  conversationId?: string;
  /** `user` by default. An `outcome` is what came of the turn later, such as a refund. */
  source?: "user" | "verification" | "outcome";
  /** From 0 to 1, or whether the task was solved. */
  score?: number | boolean;
  /** Sent with secrets masked, even with content off. */
  comment?: string;
  /** What the answer should have been. Sent as `comment` is. */
  correction?: string;
  /** Of the check or the outcome. */
  name?: string;
  /** Now, by default. */
  givenAt?: Date;
  /** Feedback sent again under the same id counts once. */
  idempotencyId?: string;
}

export interface SpanCounts {
  /** In the spool, those of the agent's other processes included. */
  waiting: number;
  /** Dropped by this process since it started. */
  lost: number;
}

/** What the wrapped function returns, with any thenable as a plain promise. */
export type Returned<T> = T extends PromiseLike<infer Value> ? Promise<Value> : T;

/** The three wrappers call `run` once and pass on its value or error, at once if it is synchronous. */
export interface Spanwheel {
  turn<T>(details: TurnDetails, run: (turn: Turn) => T): Returned<T>;
  model<T>(details: ModelDetails, run: (call: ModelCall) => T): Returned<T>;
  tool<T>(details: ToolDetails, run: (call: Step) => T): Returned<T>;
  /** States the outcome of the active span, which may be a framework's own tool span. */
  outcome(outcome: Outcome, details?: OutcomeDetails): void;
  /**
   * Says how well a turn went, before or after its spans are sent. False when the service does not have it: after an
   * outage it is sent again from the spool, and after a refusal it is not. Never rejects.
   */
  feedback(details: FeedbackDetails): Promise<boolean>;
  /** How delivery stands. Both counts are 0 under a provider of the application's. */
  spans(): SpanCounts;
  /** Sends what is waiting. False when some still waits, or spans were lost since the last flush. Never rejects. */
  flush(): Promise<boolean>;
  /** Flushes, and stops the provider if `startSpanwheel` started it. Never rejects. */
  shutdown(): Promise<boolean>;
}
