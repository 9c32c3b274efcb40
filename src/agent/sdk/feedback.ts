import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { asObject, asText, parseEmbedded } from "../../lib/json.ts";
import { routeUrl } from "../../lib/route-url.ts";
import { SPANWHEEL } from "../../model/attributes.ts";
import { causeOf } from "../../model/declined.ts";
import { maskSecrets } from "../../model/secrets.ts";
import type { Config } from "./settings.ts";
import type { FeedbackDetails } from "./types.ts";

const TIMEOUT_MS = 2000;
const PAUSES_MS = [0, 250, 1000];

function bodyOf(details: FeedbackDetails, { settings, clock }: Config): string {
  const { source, score, comment, correction, name } = details;
  // JSON would turn NaN into null, which reads as no score.
  if (Number.isNaN(score)) throw new RangeError("the score is NaN");
  return JSON.stringify({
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
  });
}

/** Repeating is safe, since every body has an idempotency id. */
async function deliver(url: string, headers: Record<string, string>, body: string): Promise<void> {
  let failure: unknown;
  for (const pause of PAUSES_MS) {
    await sleep(pause);
    try {
      const response = await fetch(url, {
        method: "POST",
        headers: { ...headers, "content-type": "application/json" },
        body,
        redirect: "manual",
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      const answer = asObject(parseEmbedded(await response.text()));
      if (response.ok && asText(answer?.id)) return;
      failure = new Error(`${response.status} ${asText(answer?.message) ?? "from something other than Spanwheel"}`);
      if (response.status < 500 && response.status !== 429) break;
    } catch (error) {
      failure = error;
    }
  }
  throw failure;
}

export async function sendFeedback(config: Config, details: FeedbackDetails): Promise<boolean> {
  const { enabled, url, headers } = config.settings;
  if (!enabled || !url) return false;
  try {
    await deliver(routeUrl(url, "/v1/feedback"), headers, bodyOf(details, config));
    return true;
  } catch (error) {
    config.warn(`feedback was not delivered: ${causeOf(error)}`);
    return false;
  }
}
