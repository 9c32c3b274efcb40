import type { AnswerOf } from "../../../api/client.ts";
import type { TurnContext } from "../../../api/memory.ts";
import type { Declined } from "../../../model/declined.ts";
import { type Attempt, askMemory, type RequestOf, type Route } from "../../memory-client.ts";
import type { PromptContext } from "./host.ts";
import type { Settings } from "./settings.ts";
import { fetch } from "./vendor.ts";

type Warn = (fault: Declined) => void;

/** One user's turn, through all its attempts and tool calls, which share one deadline. */
export class Turn {
  readonly context: TurnContext & { conversation_id: string };
  /** What the turn before this one was asked. */
  readonly previousQuestion?: string;
  /** Recalled once, so that a retry or a fallback model gets the same. */
  block?: Promise<string | undefined>;
  readonly #settings: Settings;
  readonly #warn: Warn;
  #waitedMs = 0;

  constructor(settings: Settings, warn: Warn, host: PromptContext, previousQuestion: string | undefined) {
    this.#settings = settings;
    this.#warn = warn;
    this.previousQuestion = previousQuestion;
    const { sessionKey = "", runId, trace } = host;
    this.context = { agent: settings.agent, conversation_id: sessionKey, run_id: runId, trace_id: trace?.traceId };
  }

  /** Every request of the plugin is made here. */
  async ask<R extends Route>(route: R, request: RequestOf<R>): Promise<Attempt<AnswerOf<R>>> {
    const { endpoint, key, deadlineMs } = this.#settings;
    const service = { endpoint, headers: { ...(key && { authorization: `Bearer ${key}` }) }, fetch };
    const [waitedMs, start] = [this.#waitedMs, performance.now()];
    const attempt = await askMemory(service, route, request, deadlineMs - waitedMs);
    // Tool calls that wait side by side cost the turn that time once.
    this.#waitedMs = Math.max(this.#waitedMs, waitedMs + performance.now() - start);
    if (attempt.ok) return attempt;
    if (attempt.reason === "service_timeout") this.#waitedMs = deadlineMs;
    // The model is told when its own request is refused.
    if (attempt.reason !== "refused" || route === "POST /v1/recall") this.#warn(attempt);
    return attempt;
  }
}
