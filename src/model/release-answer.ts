import { asObject, isObject, parseEmbedded } from "../lib/json.ts";
import { type Reply, readUpTo } from "../lib/read-body.ts";
import { routeUrl } from "../lib/route-url.ts";
import { type Declined, declined, declineError, declineStatus } from "./declined.ts";
import { pathSegment } from "./names.ts";
import { type ReleaseAnswer, releaseDigest, type ServedRelease } from "./release.ts";

/** Above the longest prompt that the service takes, even if every character of it is escaped. */
const MAX_ANSWER_BYTES = 2 * 2 ** 20;

export interface TaggedAnswer extends ReleaseAnswer {
  etag?: string;
}

/** A GET that follows no redirect. */
export type Get = (url: string, headers: Record<string, string>) => Promise<Reply>;

export const releaseUrl = (endpoint: string, agent: string): string =>
  routeUrl(endpoint, `/v1/agents/${pathSegment(agent)}/release`);

export function checkAnswer(value: unknown, agent: string): ReleaseAnswer | Declined {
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
  get: Get,
  { url, agent }: { url: string; agent: string },
  known?: TaggedAnswer,
): Promise<TaggedAnswer | Declined> {
  try {
    const { status, headers, body } = await get(url, known?.etag ? { "if-none-match": known.etag } : {});
    if (status !== 200) {
      await body?.cancel();
      return status === 304 && known?.etag ? known : declineStatus(status);
    }
    const text = await readUpTo(MAX_ANSWER_BYTES, body);
    if (text === undefined) return declined("answer_too_large", "the answer is larger than 2 MiB");
    const answer = checkAnswer(parseEmbedded(text), agent);
    return "reason" in answer ? answer : { ...answer, etag: headers.get("etag") ?? undefined };
  } catch (error) {
    return declineError(error);
  }
}
