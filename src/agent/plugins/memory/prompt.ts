import { asArray, asObject, isObject } from "../../../lib/json.ts";
import { truncate } from "../../../lib/text.ts";
import type { Logger } from "../../../model/declined.ts";
import { learnedContext } from "../../../model/learned-context.ts";
import { MAX_QUERY_LENGTH } from "../../../model/memory.ts";
import { ownText, textOf } from "../../../model/openclaw/messages.ts";
import { foreignTurn } from "../../../model/openclaw/turn-scope.ts";
import type { PromptContext, PromptEvent } from "./host.ts";
import type { Settings } from "./settings.ts";
import { shared, warn } from "./shared.ts";
import { Turn } from "./turn.ts";
import { userOf } from "./user.ts";

const REMEMBERED_SESSIONS = 2000;

/** The host also writes user messages of its own, and marks where they came from. */
function lastQuestion(messages: unknown): string | undefined {
  const asked = asArray(messages)
    .filter(isObject)
    .findLast(
      ({ role, provenance }) => role === "user" && (asObject(provenance)?.kind ?? "external_user") === "external_user",
    );
  return truncate(ownText(textOf(asked ?? {}) ?? ""), 2 * MAX_QUERY_LENGTH) || undefined;
}

function begin(settings: Settings, logger: Logger, event: PromptEvent, context: PromptContext): Turn {
  const { sessionKey, channel, senderId } = context;
  const turn = new Turn(settings, (fault) => warn(logger, fault), context, lastQuestion(event.messages));
  const user = userOf({ sessionKey, channel, sender: senderId }, settings.singleUser);
  if (typeof user !== "string" && user.reason === "shared_session") warn(logger, user);
  const query = ownText(event.currentUserMessage ?? event.prompt ?? "");
  turn.block = turn
    .ask("POST /v1/recall", { ...turn.context, user_id: typeof user === "string" ? user : undefined, query })
    .then((attempt) => (attempt.ok ? learnedContext(attempt.answer) : undefined));
  return turn;
}

/** The answer to `before_prompt_build`. The host keeps prepended text out of the session's history. */
export async function addLearnedContext(
  settings: Settings,
  logger: Logger,
  event: PromptEvent,
  context: PromptContext,
): Promise<object | undefined> {
  const { turns } = shared;
  // In the global session, other agents have the same key.
  if (context.agentId !== settings.hostAgent) return undefined;
  const latest = turns.get(context.sessionKey);
  turns.delete(context.sessionKey);
  // On a retry the prompt may be the host's own text.
  const isRetry = latest && latest.context.run_id === context.runId;
  if (!isRetry && foreignTurn(settings.hostAgent, event.prompt, context)) return undefined;
  const turn = isRetry ? latest : begin(settings, logger, event, context);
  turns.set(context.sessionKey, turn);
  if (turns.size > REMEMBERED_SESSIONS) turns.delete(turns.keys().next().value);
  const prependContext = await turn.block;
  return prependContext ? { prependContext } : undefined;
}
