// The only code that moves an agent's pointer. It takes a signed-in operator, which no key or schedule can supply.
import { describeConcern, describeWithdrawn } from "../../api/release-text.ts";
import type { Approval, Concern, ReleaseDetail, ReleaseView, Rollback, RollbackResult } from "../../api/releases.ts";
import { Refusal } from "../../lib/errors.ts";
import type { OperatorCaller } from "../../model/caller.ts";
import type { Pointer } from "../../storage/activations.ts";
import { hostPrompts } from "./baseline.ts";
import { barredFrom, refuseProposer } from "./second-person.ts";
import { type ReleaseStores, type ReleaseWriter, requireRelease, type StoredRelease } from "./store.ts";
import { detailOf, viewRelease } from "./view.ts";

const decisionBy = (
  operator: OperatorCaller,
  why: string | undefined,
  acknowledged: Concern[],
): ReleaseView["decision"] => ({
  by: operator.name,
  at: new Date().toISOString(),
  reason: why ?? null,
  acknowledged,
});

function requireGeneration(pointer: Pointer, expected: number | undefined): void {
  if (pointer.generation === expected) return;
  const problem =
    expected === undefined
      ? `say which state you are changing: look at it, then send expected_generation ${pointer.generation}`
      : "the active release has changed since, so nothing was done; look at the changes again";
  throw new Refusal("conflict", problem);
}

async function requireCandidate(releases: ReleaseWriter, id: string): Promise<StoredRelease> {
  const release = await requireRelease(releases, id);
  if (release.state !== "candidate")
    throw new Refusal("conflict", `this release was already ${release.state} by ${release.decision?.by}`);
  return release;
}

function requireAcknowledged({ verdict, concerns }: ReleaseView, approval: Approval): void {
  if (verdict?.verdict === "regressed")
    throw new Refusal("conflict", "this content regressed in a campaign and cannot be approved");
  if (concerns.length === 0 || (approval.reason && concerns.every((concern) => approval.acknowledge.includes(concern))))
    return;
  const listed = concerns.map((concern) => `${concern} (${describeConcern(concern, verdict)})`).join(", ");
  throw new Refusal("conflict", `to approve this release, give a reason and acknowledge: ${listed}`);
}

export async function approve(
  stores: ReleaseStores,
  id: string,
  approval: Approval,
  operator: OperatorCaller,
): Promise<ReleaseDetail> {
  const proposed = await requireRelease(stores.releases, id);
  refuseProposer(await barredFrom(stores, proposed), operator);
  const { agent } = proposed;
  const prompts = await hostPrompts(stores, agent);
  await stores.releases.change(agent, async (releases) => {
    const release = await requireCandidate(releases, id);
    if (release.digest !== approval.digest)
      throw new Refusal("conflict", "that is not this release's digest; look at it again");
    const pointer = await releases.pointer(agent);
    requireGeneration(pointer, approval.expected_generation ?? release.base_generation);
    const view = await detailOf(releases, stores.lessonSets, release, prompts);
    if (view.lessons.withdrawn.length > 0) throw new Refusal("conflict", describeWithdrawn(view.lessons.withdrawn));
    requireAcknowledged(view, approval);

    const [{ digest }, { reason }, from] = [release, approval, pointer.release_id];
    const decision = decisionBy(operator, reason, view.concerns);
    await releases.decide({ ...release, state: "approved", decision, replaced_id: from });
    await releases.activate(agent, release, stores.lessonSets);
    const details = { digest, from, acknowledged: view.concerns, reason };
    await releases.audit({ actor: operator.name, action: "release.approve", agent, subject: id, details });
  });
  return viewRelease(stores, id);
}

export async function reject(
  stores: ReleaseStores,
  id: string,
  reason: string | undefined,
  operator: OperatorCaller,
): Promise<ReleaseDetail> {
  const { agent } = await requireRelease(stores.releases, id);
  await stores.releases.change(agent, async (releases) => {
    const release = await requireCandidate(releases, id);
    await releases.decide({ ...release, state: "rejected", decision: decisionBy(operator, reason, []) });
    await releases.audit({ actor: operator.name, action: "release.reject", agent, subject: id, details: { reason } });
  });
  return viewRelease(stores, id);
}

/**
 * Neither verdicts nor baselines stand in the way of going back, and one step back needs no second person.
 * Any other move does, or a proposer could alone bring back what a colleague took out.
 */
export async function rollBack(
  stores: ReleaseStores,
  agent: string,
  request: Rollback,
  operator: OperatorCaller,
): Promise<RollbackResult> {
  const { releases: store, lessonSets } = stores;
  const named = await store.get(request.to ?? null);
  const barred = named ? await barredFrom(stores, named) : [];
  return store.change(agent, async (releases) => {
    const pointer = await releases.pointer(agent);
    const { dry_run } = request;
    const from = pointer.release_id;
    const previous = (await releases.get(from))?.replaced_id ?? null;
    const to = request.to === undefined ? previous : request.to;
    const target = to === null ? null : await requireRelease(releases, to, agent);
    if (target && target.state !== "approved")
      throw new Refusal("conflict", "only a release that was once approved can be returned to");
    if (to !== previous && to !== from) refuseProposer(barred, operator);
    if (dry_run || to === from) return { from, to, changed: to !== from, dry_run, generation: pointer.generation };

    requireGeneration(pointer, request.expected_generation);
    await releases.activate(agent, target, lessonSets);
    const details = { from, reason: request.reason };
    await releases.audit({ actor: operator.name, action: "release.rollback", agent, subject: to, details });
    return { from, to, changed: true, dry_run, generation: pointer.generation + 1 };
  });
}
