import { isSpanContextValid, trace } from "@opentelemetry/api";
import type { AnswerOf } from "../../api/client.ts";
import type { Memory, TurnContext } from "../../api/memory.ts";
import { SPANWHEEL } from "../../model/attributes.ts";
import { askMemory, blockOf, DEFAULT_DEADLINE_MS, type RequestOf, type Route, withIds } from "../memory-client.ts";
import { activeContext } from "./globals.ts";
import type { AgentMemory, MemoryOptions, MemoryResult, MemoryTurn, Recall, UserMemory } from "./memory-types.ts";
import { resolveQuietly } from "./settings.ts";

function turnContext({ conversationId, runId, traceId }: MemoryTurn): TurnContext {
  const span = trace.getSpanContext(activeContext());
  const active = span && isSpanContextValid(span) ? span.traceId : undefined;
  return { conversation_id: conversationId, run_id: runId, trace_id: traceId ?? active };
}

const presentMemory = ({ id, agent, kind, content, created_at }: Memory): UserMemory => ({
  id,
  agent,
  kind,
  content,
  createdAt: new Date(created_at),
});

function presentRecall(answer?: AnswerOf<"POST /v1/recall">): Recall {
  const context = blockOf(answer ?? {});
  return {
    recallId: answer?.recall_id ?? null,
    holdout: answer?.holdout ?? false,
    lessons: answer?.lessons ?? [],
    memories: answer?.memories.map(presentMemory) ?? [],
    otherSkills: answer?.other_skills ?? [],
    context,
    prepend: (message) => (context ? `${context}\n\n${message}` : message),
  };
}

/**
 * An agent's approved lessons and its users' memories. It records nothing, and works without `startSpanwheel`.
 *
 * @example
 * const memory = createMemory({ agent: "support" });
 * const recalled = await memory.recall({ query: question, userId, conversationId });
 * const answer = await askModel(recalled.prepend(question));
 */
export function createMemory(options: MemoryOptions = {}): AgentMemory {
  const { timeoutMs = DEFAULT_DEADLINE_MS } = options;
  const { settings, warn } = resolveQuietly(options);
  const { url, headers, resource } = settings;

  async function ask<R extends Route, T>(
    route: R,
    request: RequestOf<R>,
    present: (answer: AnswerOf<R>) => T,
  ): Promise<MemoryResult<T>> {
    // Node's own fetch, since loading undici would replace the dispatcher, and so the proxy, of the application.
    const attempt = url
      ? await askMemory(
          { endpoint: url, headers, fetch },
          route,
          { ...request, agent: resource[SPANWHEEL.agent] },
          timeoutMs,
        )
      : ({ ok: false, reason: "not_configured", message: "set endpoint to an http or https URL" } as const);
    if (attempt.ok) return { ok: true, ...present(attempt.answer) };
    return { ok: false, reason: attempt.reason, error: attempt.message };
  }

  return {
    async recall({ query, userId, maxTokens, ...turn }) {
      const request = { ...turnContext(turn), query, user_id: userId, max_tokens: maxTokens };
      const result = await ask("POST /v1/recall", request, (answer) => ({ answer }));
      if (!result.ok) warn(`nothing was recalled: ${result.error} [${result.reason}]`);
      return presentRecall(result.ok ? result.answer : undefined);
    },
    remember: ({ userId, content, kind = "fact", ...turn }) =>
      ask("POST /v1/memories", { ...turnContext(turn), user_id: userId, kind, content }, ({ id }) => ({ id })),
    list: ({ userId }) =>
      ask("POST /v1/memories/list", { user_id: userId }, ({ items }) => ({
        memories: items.map(presentMemory),
        context: blockOf({ memories: withIds(items) }),
      })),
    forget: ({ userId, ...which }) =>
      ask("POST /v1/memories/forget", { ...which, user_id: userId }, ({ forgotten }) => ({ forgotten })),
    viewSkill: ({ name, ...turn }) =>
      ask("POST /v1/skills/view", { ...turnContext(turn), name }, (skill) => ({
        skill,
        context: blockOf({ lessons: [skill] }),
      })),
    rateLastTurn: ({ conversationId, runId, userId, score, comment, correction, question }) =>
      ask(
        "POST /v1/ratings",
        { conversation_id: conversationId, run_id: runId, user_id: userId, score, comment, correction, question },
        ({ feedback_id, lesson_id }) => ({ feedbackId: feedback_id, lessonId: lesson_id }),
      ),
  };
}
