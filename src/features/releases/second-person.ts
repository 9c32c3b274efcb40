// A project's rule that an approver is not the proposer.
import type { ApprovalPolicy } from "../../api/approval-policy.ts";
import { NEEDS_SECOND_PERSON } from "../../api/release-text.ts";
import { Refusal } from "../../lib/errors.ts";
import { type OperatorCaller, requireRole } from "../../model/caller.ts";
import type { SettingsStore } from "../../storage/settings.ts";
import type { ReleaseStores, StoredRelease } from "./store.ts";

const SETTING = "approval-policy";

export const readApprovalPolicy = async (settings: SettingsStore): Promise<ApprovalPolicy> =>
  (await settings.get<ApprovalPolicy>(SETTING)) ?? { second_person: false };

/** A project's admin who could end the rule would not be bound by it. */
export async function setApprovalPolicy(
  settings: SettingsStore,
  policy: ApprovalPolicy,
  { name, role }: OperatorCaller,
): Promise<ApprovalPolicy> {
  if ((await readApprovalPolicy(settings)).second_person === policy.second_person) return policy;
  if (!policy.second_person) requireRole(role, "owner");
  await settings.set(SETTING, policy, { actor: name, action: "approval_policy.set", details: policy });
  return policy;
}

/** Those who may not activate the release. A key stands for whoever made it. */
export async function barredFrom({ settings, keys }: ReleaseStores, release: StoredRelease): Promise<string[]> {
  if (!(await readApprovalPolicy(settings)).second_person) return [];
  const actors = [release.created_by, ...(release.also_by ?? [])];
  const behind = actors.map((actor) => (actor.startsWith("key:") ? keys.makerOf(actor.slice("key:".length)) : actor));
  // Actors with a colon are no operators.
  return [...new Set(await Promise.all(behind))].flatMap((actor) => (actor && !actor.includes(":") ? actor : []));
}

export function refuseProposer(barred: string[], { name }: OperatorCaller): void {
  if (barred.includes(name)) throw new Refusal("forbidden", NEEDS_SECOND_PERSON);
}
