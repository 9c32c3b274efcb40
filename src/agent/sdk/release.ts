import { join } from "node:path";
import { ifPossible } from "../../lib/files.ts";
import { SPANWHEEL } from "../../model/attributes.ts";
import { NOT_CONFIGURED } from "../../model/declined.ts";
import {
  type EndpointModel,
  type HostModel,
  providerOf,
  type ReleasePrompt,
  releaseBlock,
  type ServedRelease,
} from "../../model/release.ts";
import { isListing, otherWeights } from "../../model/weights.ts";
import { readReleaseCopy, requestAnswer, type TaggedAnswer, writeReleaseCopy } from "../release-reader.ts";
import { type Config, resolveQuietly } from "./settings.ts";
import type { SpanwheelOptions } from "./types.ts";

export interface ReleaseOptions
  extends Pick<SpanwheelOptions, "agent" | "endpoint" | "key" | "headers" | "spoolDir" | "onWarning"> {
  /** How long an answer, or a failure to get one, stands before the service is asked again. 15,000 by default. */
  maxAgeMs?: number;
  /** The longest that a call waits for the service, and then for the list of a trained model's server. 2,000 by default. */
  timeoutMs?: number;
}

export interface CurrentRelease {
  id: string;
  digest: string;
  prompt: ReleasePrompt | null;
  /** An endpoint's model has the provider `spanwheel`. Record the model call under this name and provider. */
  model: HostModel | (EndpointModel & HostModel) | null;
  /** The system prompt to send in place of `own`. It carries the digest, by which a turn is known to have run it. */
  systemPrompt(own: string): string;
}

interface Source {
  askedAt: number;
  asking?: Promise<void>;
  answer?: TaggedAnswer;
  /** The reason of the last failure, which was warned of. */
  fault?: string;
  /** The digest of a release whose endpoint was last seen to serve other weights. */
  withheld?: string;
}

const sources = new Map<string, Source>();

const present = ({ id, digest, prompt, model }: ServedRelease): CurrentRelease => ({
  id,
  digest,
  prompt: prompt && { ...prompt },
  model: model && { ...model, provider: providerOf(model) },
  systemPrompt(own) {
    if (!prompt) return own;
    const block = releaseBlock(digest, prompt.text);
    return prompt.mode === "replace" ? block : `${own}\n\n${block}`;
  },
});

async function ask(source: Source, { settings, warn }: Config, timeoutMs: number): Promise<void> {
  const agent = settings.resource[SPANWHEEL.agent];
  // Node's own fetch, since loading undici would replace the dispatcher, and so the proxy, of the application.
  const target = agent && settings.url ? { url: settings.url, agent, headers: () => settings.headers } : undefined;
  const answer = target ? await requestAnswer(target, timeoutMs, source.answer) : NOT_CONFIGURED;
  const copy = join(settings.spoolDir, "release.json");
  if ("reason" in answer) {
    if (answer.reason !== source.fault) warn(`cannot get the current release: ${answer.message} [${answer.reason}]`);
    source.fault = answer.reason;
    source.answer ??= target && ifPossible(() => readReleaseCopy(copy, target));
  } else {
    if (target && answer !== source.answer) ifPossible(() => writeReleaseCopy(copy, target, answer));
    Object.assign(source, { answer, fault: undefined });
  }
}

/** An endpoint that is down or wants a key shows nothing, so what was last seen of it stands. */
async function checkWeights(source: Source, { warn }: Config, timeoutMs: number): Promise<void> {
  const { model, digest } = source.answer?.release ?? {};
  if (!model || !("weights_digest" in model)) return;
  try {
    const reply = await fetch(`${model.base_url}/models`, {
      redirect: "manual",
      signal: AbortSignal.timeout(timeoutMs),
    });
    if (!isListing(reply.status)) return await reply.body?.cancel();
    const fault = await otherWeights(model, reply);
    if (fault && source.withheld !== digest) warn(`not applying the release: ${fault.message} [${fault.reason}]`);
    source.withheld = fault && digest;
  } catch {}
}

/**
 * The release that a person approved for this agent, or null. Call it once at the start of each turn.
 * It never rejects: while the service fails, it gives the last good answer, also that of an earlier run.
 *
 * @example
 * const release = await currentRelease({ agent: "support" });
 * const systemPrompt = release?.systemPrompt(OWN_PROMPT) ?? OWN_PROMPT;
 */
export async function currentRelease(options: ReleaseOptions = {}): Promise<CurrentRelease | null> {
  const { maxAgeMs = 15_000, timeoutMs = 2000 } = options;
  const config = resolveQuietly(options);
  const { settings } = config;
  const name = JSON.stringify([settings.url, settings.headers, settings.resource[SPANWHEEL.agent]]);
  const source = sources.get(name) ?? { askedAt: Number.NEGATIVE_INFINITY };
  sources.set(name, source);
  if (!source.asking && performance.now() - source.askedAt >= maxAgeMs) {
    source.asking = ask(source, config, timeoutMs).then(async () => {
      await checkWeights(source, config, timeoutMs);
      Object.assign(source, { asking: undefined, askedAt: performance.now() });
    });
  }
  await source.asking;
  const release = source.answer?.release;
  return release && release.digest !== source.withheld ? present(release) : null;
}
