import type { ActiveRelease, Concern, ReleaseDetail, ReleaseView } from "../../api/releases.ts";
import type { ReleaseVerdict } from "../../api/verdicts.ts";
import { releaseBlock } from "../../model/release.ts";
import { freshnessOf, type HostPrompts, hostPrompts } from "./baseline.ts";
import { barredFrom } from "./second-person.ts";
import {
  type LessonSets,
  type ReleaseReader,
  type ReleaseStores,
  requireRelease,
  type StoredRelease,
} from "./store.ts";

/** A regression stands for good: otherwise a campaign could be repeated until it was lucky. */
const standingVerdict = (verdicts: ReleaseVerdict[]): ReleaseVerdict | null =>
  verdicts.find(({ verdict }) => verdict === "regressed") ?? verdicts.at(-1) ?? null;

function concernsOf(
  verdict: ReleaseVerdict | null,
  activeDigest: string | null,
  baseline: ReleaseView["baseline"],
): Concern[] {
  const concerns: (Concern | false)[] = [
    verdict === null && "unevaluated",
    verdict?.verdict === "inconclusive" && "inconclusive",
    verdict !== null && verdict.against !== activeDigest && "outdated_verdict",
    baseline.state === "stale" && "stale_baseline",
  ];
  return concerns.filter((concern) => concern !== false);
}

async function viewOf(
  releases: ReleaseReader,
  { state, also_by, ...release }: StoredRelease,
  prompts: HostPrompts,
): Promise<ReleaseView> {
  const pointer = await releases.pointer(release.agent);
  const verdict = standingVerdict(await releases.verdicts(release.digest));
  const baseline = freshnessOf(release.baselines, prompts);
  const concerns =
    state === "candidate"
      ? concernsOf(verdict, (await releases.get(pointer.release_id))?.digest ?? null, baseline)
      : [];
  const approvedStatus = pointer.release_id === release.id ? "active" : "superseded";
  return {
    ...release,
    status: state === "approved" ? approvedStatus : state,
    verdict,
    baseline,
    concerns,
    generation: pointer.generation,
  };
}

export async function detailOf(
  releases: ReleaseReader,
  lessonSets: LessonSets,
  release: StoredRelease,
  prompts: HostPrompts,
): Promise<ReleaseDetail> {
  const { agent, state, replaced_id } = release;
  const base = await (state === "approved" ? releases.get(replaced_id) : releases.active(agent));
  const lessons = await lessonSets.difference(base?.lessons_digest ?? null, release.lessons_digest, releases.db);
  const replaces = base && { prompt: base.prompt, model: base.model };
  return { ...(await viewOf(releases, release, prompts)), lessons, replaces };
}

export async function viewRelease(
  stores: ReleaseStores,
  id: string,
  agent: string | null = null,
): Promise<ReleaseDetail> {
  const release = await requireRelease(stores.releases, id, agent);
  const detail = await detailOf(stores.releases, stores.lessonSets, release, await hostPrompts(stores, release.agent));
  const barred = await barredFrom(stores, release);
  return barred.length > 0 ? { ...detail, barred } : detail;
}

export async function listReleases(stores: ReleaseStores, agent: string): Promise<ReleaseView[]> {
  const [all, prompts] = await Promise.all([stores.releases.list(agent), hostPrompts(stores, agent)]);
  return Promise.all(all.map((release) => viewOf(stores.releases, release, prompts)));
}

/** Holds nothing that can change, so it differs exactly when the generation does. */
export async function answerFor(releases: ReleaseReader, agent: string): Promise<ActiveRelease> {
  const pointer = await releases.pointer(agent);
  const active = await releases.get(pointer.release_id);
  if (!active) return { release: null, generation: pointer.generation };
  const { id, digest, prompt, model, lessons_digest } = active;
  const prompt_block = prompt && releaseBlock(digest, prompt.text);
  return {
    release: { id, digest, agent, prompt, model, lessons_digest, prompt_block },
    generation: pointer.generation,
  };
}
