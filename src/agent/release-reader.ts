// How the apply plugin and the SDK get an agent's release: from the service, or during an outage from its last answer.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { ApiError, type ClientOptions, createClient, pathOf } from "../api/client.ts";
import { asObject, isObject, parseEmbedded } from "../lib/json.ts";
import { readUpTo } from "../lib/read-body.ts";
import { routeUrl } from "../lib/route-url.ts";
import { type Declined, declined, declineError, declineStatus } from "../model/declined.ts";
import { type ReleaseAnswer, releaseDigest, type ServedRelease } from "../model/release.ts";

const ROUTE = "GET /v1/agents/:agent/release";
/** Above twice the longest prompt that the service takes, since `prompt_block` repeats it. */
const MAX_ANSWER_BYTES = 2 * 2 ** 20;
const COPY_VERSION = 1;

export interface TaggedAnswer extends ReleaseAnswer {
  etag?: string;
}

interface ReleaseSource extends ClientOptions {
  agent: string;
}

function checkAnswer(value: unknown, agent: string): ReleaseAnswer | Declined {
  const { release, generation } = asObject(value) ?? {};
  if (typeof generation !== "number" || !(release === null || isObject(release)))
    return declined("answer_invalid", "the answer is not a release");
  const served = release as ServedRelease | null;
  if (served && releaseDigest(served) !== served.digest)
    return declined("answer_digest_mismatch", "the release does not match its digest");
  if (served && served.agent !== agent) return declined("answer_other_agent", "the release is another agent's");
  return { release: served, generation };
}

/** Asks for an agent's release and checks it. Gives `known` itself when that is still the answer. Never rejects. */
export async function requestAnswer(
  source: ReleaseSource,
  timeoutMs: number,
  known?: TaggedAnswer,
): Promise<TaggedAnswer | Declined> {
  // The client would read a refusal to its end, however long that is.
  const fetch: ClientOptions["fetch"] = async (url, init) => {
    const response = await (source.fetch ?? globalThis.fetch)(url, init);
    if (response.status !== 200) await response.body?.cancel();
    return response;
  };
  try {
    const { status, headers, body } = await createClient({ ...source, fetch }).send(ROUTE, {
      params: { agent: source.agent },
      headers: known?.etag ? { "if-none-match": known.etag } : {},
      signal: AbortSignal.timeout(timeoutMs),
    });
    if (status !== 200) return status === 304 && known?.etag ? known : declineStatus(status);
    const text = (await readUpTo(MAX_ANSWER_BYTES, body))?.toString();
    if (text === undefined) return declined("answer_too_large", "the answer is larger than 2 MiB");
    const answer = checkAnswer(parseEmbedded(text), source.agent);
    return "reason" in answer ? answer : { ...answer, etag: headers.get("etag") ?? undefined };
  } catch (error) {
    if (!(error instanceof ApiError)) return declineError(error);
    return error.status === 0 ? declineError(error.cause) : declineStatus(error.status);
  }
}

const urlOf = ({ url, agent }: ReleaseSource): string => routeUrl(url, pathOf(ROUTE, { params: { agent } }));

/** Throws for a copy that fails the checks of a fresh answer. */
export function readReleaseCopy(file: string, source: ReleaseSource): TaggedAnswer | undefined {
  if (!existsSync(file)) return undefined;
  const copy = JSON.parse(readFileSync(file, "utf8"));
  if (copy.version !== COPY_VERSION || copy.url !== urlOf(source))
    throw new Error("it was kept for another service or agent");
  const answer = checkAnswer(copy, source.agent);
  if ("reason" in answer) throw new Error(answer.message);
  return answer;
}

/** Written in place: on a full disk, a torn copy that fails its check is better than an old one that passes. */
export function writeReleaseCopy(file: string, source: ReleaseSource, { release, generation }: TaggedAnswer): void {
  const copy = { version: COPY_VERSION, url: urlOf(source), release, generation };
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(file, JSON.stringify(copy), { mode: 0o600 });
}
