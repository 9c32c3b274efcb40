import type { Arms, Cycle, CycleEnding } from "../../../api/cycles.ts";
import { Proposal } from "../../../api/proposal.ts";
import { releaseDigest } from "../../../model/release.ts";
import { readWebhook } from "../../alerts/index.ts";
import { agentStatus, propose } from "../../releases/index.ts";
import type { CycleResult } from "./improve.ts";
import type { CyclePlan, CycleStores, HeldCycle } from "./stores.ts";

const ACTOR = "service:improve";

/** Attaches the verdict to the content, and proposes a winner that could be approved. Nothing here activates it. */
async function publish(
  stores: CycleStores,
  { id, agent, started_by }: Cycle,
  plan: CyclePlan,
  { candidate, report, holdout, tournament }: CycleResult,
): Promise<string | null> {
  if (!candidate || !report) return null;
  const { prompt, model, lessons_digest = null } = candidate;
  const digest = releaseDigest({ agent, prompt, model, lessons_digest });
  const { gates, ...verdict } = report;
  const evidence = { cycle_id: id, holdout, gates };
  // The verdict comes first, so that the candidate is never on show without it.
  await stores.releases.change(agent, async (releases) => {
    if ((await releases.verdicts(digest)).some((earlier) => earlier.evidence.cycle_id === id)) return;
    const created_at = new Date().toISOString();
    await releases.addVerdict({ digest, ...verdict, against: plan.baseline_digest, evidence, created_at });
    await releases.audit({
      actor: ACTOR,
      action: "release.verdict",
      agent,
      subject: id,
      details: { digest, ...verdict },
    });
  });
  if (tournament) return tournament.winner;
  if (plan.candidate) return plan.candidate.release_id;
  if (report.verdict === "regressed") return null;
  const about = plan.finding ? `, on the finding ${plan.finding}` : "";
  const proposal = Proposal.parse({ prompt, model, note: `Found by cycle ${id}${about}` });
  return (await propose(stores, agent, proposal, ACTOR, [started_by])).id;
}

/** Ends the cycle with a note of what needs a person, which also goes to the webhook. */
export async function endCycle(
  stores: CycleStores,
  { id, agent, holder }: HeldCycle,
  ending: CycleEnding,
  arms?: Arms | null,
): Promise<void> {
  const advice = (await agentStatus(stores, agent)).activation?.rollback_advice;
  const note = [ending.note, advice].filter(Boolean).join(" ");
  const webhook = await readWebhook(stores.settings);
  if (webhook.url && webhook.events.includes("cycle_finished")) {
    const details = { cycle_id: id, status: ending.status, release_id: ending.release_id };
    await stores.alerts.enqueue([
      { id: `cycle:${id}`, event: "cycle_finished", agent, text: `${agent}: ${note}`, path: `/cycles/${id}`, details },
    ]);
  }
  await stores.cycles.end(id, { ...ending, note }, { holder, arms });
}

export async function conclude(
  stores: CycleStores,
  cycle: HeldCycle,
  plan: CyclePlan,
  outcome: CycleResult,
): Promise<void> {
  const { status, note, arms, ...result } = outcome;
  const release_id = await publish(stores, cycle, plan, outcome);
  const waits =
    release_id && result.report?.verdict !== "regressed"
      ? ` Release ${release_id} waits for a person to approve or reject it.`
      : "";
  const unchecked =
    status === "too_few_tasks" && !plan.settings.judge ? " Tasks without checks count only with a model judge." : "";
  await endCycle(stores, cycle, { status, note: note + waits + unchecked, release_id, result }, arms);
}
