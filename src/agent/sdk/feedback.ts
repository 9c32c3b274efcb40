import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, type BodyOf, type Client, createClient } from "../../api/client.ts";
import { asObject, asText, parseEmbedded } from "../../lib/json.ts";
import { messageOf } from "../../lib/text.ts";
import { SPANWHEEL } from "../../model/attributes.ts";
import { causeOf } from "../../model/declined.ts";
import { maskSecrets } from "../../model/secrets.ts";
import type { Config } from "./settings.ts";
import type { FeedbackDetails } from "./types.ts";

const TIMEOUT_MS = 2000;
const RETRY_PAUSES_MS = [250, 1000];

type Body = BodyOf<"POST /v1/feedback">;

function bodyOf(details: FeedbackDetails, { settings, clock }: Config): Body {
  const { source, score, comment, correction, name } = details;
  // JSON would turn NaN into null, which reads as no score.
  if (Number.isNaN(score)) throw new RangeError("the score is NaN");
  return {
    agent: settings.resource[SPANWHEEL.agent],
    trajectory_id: details.trajectoryId,
    trace_id: details.traceId,
    run_id: details.runId,
    conversation_id: details.conversationId,
    source,
    score,
    comment: comment && maskSecrets(comment),
    correction: correction && maskSecrets(correction),
    name,
    // By the clock that timed the spans, and fixed now, so that a retry cannot land on a later turn.
    given_at: (details.givenAt ?? new Date(clock())).toISOString(),
    idempotency_id: details.idempotencyId ?? randomUUID(),
  };
}

/** Repeating is safe, since every body has an idempotency id. */
async function deliver(api: Client, body: Body, [pause, ...pauses] = RETRY_PAUSES_MS): Promise<void> {
  try {
    const response = await api.send("POST /v1/feedback", { body, signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!asText(asObject(parseEmbedded(await response.text()))?.id))
      throw new ApiError(response.status, "from something other than Spanwheel");
  } catch (error) {
    const status = error instanceof ApiError ? error.status : 0;
    if (pause && (status === 0 || status === 429 || status >= 500))
      return sleep(pause).then(() => deliver(api, body, pauses));
    throw status ? new Error(`${status} ${messageOf(error)}`) : ((error as Error).cause ?? error);
  }
}

export async function sendFeedback(config: Config, details: FeedbackDetails): Promise<boolean> {
  const { enabled, url, headers } = config.settings;
  if (!enabled || !url) return false;
  try {
    await deliver(createClient({ url, headers: () => headers }), bodyOf(details, config));
    return true;
  } catch (error) {
    config.warn(`feedback was not delivered: ${causeOf(error)}`);
    return false;
  }
}
