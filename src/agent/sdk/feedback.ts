import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, type BodyOf, type Client, createClient } from "../../api/client.ts";
import { ifPossible, writeAtomically } from "../../lib/files.ts";
import { asObject, asText, parseEmbedded } from "../../lib/json.ts";
import { messageOf } from "../../lib/text.ts";
import { SPANWHEEL } from "../../model/attributes.ts";
import { causeOf } from "../../model/declined.ts";
import { maskSecrets } from "../../model/secrets.ts";
import { newFileStem } from "../../model/spool/spool.ts";
import type { Config } from "./settings.ts";
import type { FeedbackDetails } from "./types.ts";

const TIMEOUT_MS = 2000;
const PAUSES_MS = [0, 250, 1000];
const RESEND_MS = 10_000;
const MAX_WAITING = 10_000;

type Body = BodyOf<"POST /v1/feedback">;
type Failure = { message: string; mayPass: boolean };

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
async function post(api: Client, body: Body): Promise<Failure | undefined> {
  try {
    const response = await api.send("POST /v1/feedback", { body, signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (asText(asObject(parseEmbedded(await response.text()))?.id)) return undefined;
    throw new ApiError(response.status, "from something other than Spanwheel");
  } catch (error) {
    const status = error instanceof ApiError ? error.status : 0;
    const message = status ? `${status} ${messageOf(error)}` : causeOf((error as Error).cause ?? error);
    return { message, mayPass: status === 0 || status === 429 || status >= 500 };
  }
}

/** Sends feedback. What an outage holds up waits beside the spans, for this process or a later one to send. */
export class FeedbackSender {
  readonly #config: Config;
  readonly #folder: string;
  readonly #api?: Client;
  #timer?: NodeJS.Timeout;

  constructor(config: Config) {
    const { enabled, url, headers, spoolDir } = config.settings;
    this.#config = config;
    this.#folder = join(spoolDir, "feedback");
    this.#api = enabled && url ? createClient({ url, headers: () => headers }) : undefined;
    void this.resend();
  }

  async send(details: FeedbackDetails): Promise<boolean> {
    if (!this.#api) return false;
    try {
      const body = bodyOf(details, this.#config);
      let failure: Failure | undefined;
      for (const pause of PAUSES_MS) {
        await sleep(pause);
        failure = await post(this.#api, body);
        if (!failure) return true;
        if (!failure.mayPass) throw new Error(failure.message);
      }
      if (this.#waiting().length >= MAX_WAITING) throw new Error(`${failure?.message}, and too much waits already`);
      writeAtomically(join(this.#folder, `${newFileStem()}.json`), JSON.stringify(body));
      this.#resendLater();
      this.#config.warn(`feedback was not delivered yet (${failure?.message}); it waits in ${this.#folder}`);
    } catch (error) {
      this.#config.warn(`feedback was not delivered: ${messageOf(error)}`);
    }
    return false;
  }

  /** Oldest first. True when none waits any more. Never rejects. */
  async resend(): Promise<boolean> {
    if (!this.#api) return true;
    for (const path of this.#waiting()) {
      const body = ifPossible((): Body => JSON.parse(readFileSync(path, "utf8")));
      const failure = body && (await post(this.#api, body));
      if (failure?.mayPass) {
        this.#resendLater();
        return false;
      }
      if (failure) this.#config.warn(`feedback was not delivered: ${failure.message}`);
      if (body) ifPossible(() => rmSync(path));
    }
    return true;
  }

  #waiting(): string[] {
    const names = (ifPossible(() => readdirSync(this.#folder)) ?? []).filter((name) => name.endsWith(".json"));
    return names.sort().map((name) => join(this.#folder, name));
  }

  #resendLater(): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      void this.resend();
    }, RESEND_MS).unref();
  }
}
