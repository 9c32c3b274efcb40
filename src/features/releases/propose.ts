import type { Proposal } from "../../api/proposal.ts";
import type { ReleaseDetail } from "../../api/releases.ts";
import { Refusal } from "../../lib/errors.ts";
import { newId } from "../../lib/ids.ts";
import { policyOf } from "../../model/content-policy.ts";
import { maskerOf, secretMask } from "../../model/masks.ts";
import { canonicalJson, type ReleaseContent, releaseDigest } from "../../model/release.ts";
import type { Mask } from "../../model/secrets.ts";
import type { Db } from "../../storage/engine.ts";
import { type Baselines, hostPrompts } from "./baseline.ts";
import type { ReleaseStores, StoredRelease } from "./store.ts";
import { detailOf } from "./view.ts";

const MAX_OPEN_CANDIDATES = 100;

const sorted = (baselines: Baselines): Baselines =>
  Object.fromEntries(Object.entries(baselines).map(([path, hashes]) => [path, hashes.toSorted()]));

async function contentOf(
  { lessonSets }: ReleaseStores,
  tx: Db,
  agent: string,
  { prompt, model, lessons }: Proposal,
  active: ReleaseContent | null,
): Promise<ReleaseContent> {
  const served = active?.lessons_digest ?? null;
  const lessons_digest =
    lessons === undefined ? served : lessons && (await lessonSets.change(tx, agent, served, lessons));
  if (prompt !== undefined || model !== undefined)
    return { agent, prompt: prompt ?? null, model: model ?? null, lessons_digest };
  if (lessons_digest === served)
    throw new Refusal("conflict", "that would change none of the lessons being served, nor their ranker");
  return { agent, prompt: active?.prompt ?? null, model: active?.model ?? null, lessons_digest };
}

/** A prompt goes live word for word, so it cannot be masked. */
function refuseSecrets(prompt: string, mask: Mask): void {
  const masked = mask(prompt).split("\n");
  const index = prompt.split("\n").findIndex((line, at) => line !== masked[at]);
  if (index >= 0) {
    throw new Refusal(
      "invalid",
      `line ${index + 1} of the prompt holds what looks like a key or password; take it out, or write an example as <password>`,
    );
  }
}

/** Adds a candidate, which changes nothing in production. Repeating a proposal that is still open returns it. */
export async function propose(
  stores: ReleaseStores,
  agent: string,
  proposal: Proposal,
  actor: string,
  also_by?: string[],
): Promise<ReleaseDetail> {
  const policy = policyOf(await stores.policies.list(), agent);
  // The loop writes its prompts from text that was screened already.
  if (proposal.prompt && !actor.startsWith("service:")) refuseSecrets(proposal.prompt.text, secretMask(policy));
  const { note = null } = maskerOf(policy)({ note: proposal.note });
  const prompts = await hostPrompts(stores, agent);
  const baselines = sorted(proposal.baselines ?? prompts.hashes);

  return stores.releases.change(agent, async (releases) => {
    const { generation, release_id } = await releases.pointer(agent);
    const content = await contentOf(stores, releases.db, agent, proposal, await releases.get(release_id));
    const digest = releaseDigest(content);
    const open = (await releases.list(agent)).filter(({ state }) => state === "candidate");
    const same = open.find(
      (other) =>
        other.digest === digest &&
        other.base_generation === generation &&
        canonicalJson(other.baselines) === canonicalJson(baselines),
    );
    if (same) return detailOf(releases, stores.lessonSets, same, prompts);
    if (open.length >= MAX_OPEN_CANDIDATES) {
      throw new Refusal("conflict", `${MAX_OPEN_CANDIDATES} candidates already wait for this agent; reject some first`);
    }
    const release: StoredRelease = {
      id: newId("rel"),
      digest,
      ...content,
      baselines,
      note,
      created_at: new Date().toISOString(),
      created_by: actor,
      also_by,
      base_generation: generation,
      state: "candidate",
      decision: null,
      replaced_id: null,
    };
    await releases.add(release);
    await releases.audit({ actor, action: "release.propose", agent, subject: release.id, details: { digest } });
    return detailOf(releases, stores.lessonSets, release, prompts);
  });
}
