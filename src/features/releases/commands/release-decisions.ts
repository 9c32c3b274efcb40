import type { Command } from "commander";
import type { LessonDifference } from "../../../api/lessons.ts";
import { describeWithdrawn } from "../../../api/release-text.ts";
import type { ReleaseDetail, ReleaseView, RollbackResult } from "../../../api/releases.ts";
import { asOperator, type Call, type OperatorOptions, withOperatorOptions } from "../../../app/cli/operator-client.ts";
import { commaList } from "../../../lib/terminal/arguments.ts";
import { ask } from "../../../lib/terminal/ask.ts";
import { oneLine, print } from "../../../lib/terminal/output.ts";
import { pathSegment } from "../../../model/names.ts";
import { describeDifference } from "./evidence-text.ts";
import { describeRelease } from "./release-text.ts";

interface DecisionOptions extends OperatorOptions {
  reason?: string;
  digest?: string;
  acknowledge?: string[];
  to?: string;
  dryRun?: boolean;
}

const releasePath = (id: string): string => `/v1/releases/${encodeURIComponent(id)}`;

/** With `--digest` the operator has seen the release elsewhere; without, it is shown here first. */
async function approvalOf(release: ReleaseDetail, { digest, acknowledge, reason }: DecisionOptions): Promise<object> {
  if (digest) return { digest, acknowledge, reason };
  console.error(`${describeRelease(release)}\n`);
  if (release.lessons.withdrawn.length > 0) throw new Error(describeWithdrawn(release.lessons.withdrawn));
  const needsReason = release.concerns.length > 0 && !reason;
  const why = needsReason
    ? await ask("Why approve it in spite of these concerns? ", "--digest, --acknowledge and --reason")
    : reason;
  if ((await ask('Type "approve" to make it the active release: ', "--digest")).trim() !== "approve")
    throw new Error("not approved");
  return {
    digest: release.digest,
    acknowledge: release.concerns,
    reason: why,
    expected_generation: release.generation,
  };
}

interface Rollback extends RollbackResult {
  lessons: LessonDifference;
}

async function rollBack(call: Call, agent: string, { to, reason, dryRun }: DecisionOptions): Promise<Rollback> {
  const ofAgent = `/v1/agents/${pathSegment(agent)}`;
  const path = `${ofAgent}/rollback`;
  const plan = await call<RollbackResult>("POST", path, { to: to === "none" ? null : to, dry_run: true });
  const between = new URLSearchParams({ from: plan.from ?? "", to: plan.to ?? "" });
  const lessons = await call<LessonDifference>("GET", `${ofAgent}/lessons/changes?${between}`);
  const move = { to: plan.to, reason, expected_generation: plan.generation };
  return { ...(dryRun ? plan : await call<RollbackResult>("POST", path, move)), lessons };
}

function describeRollback({ from, to, changed, dry_run, lessons }: Rollback): string {
  if (!changed) return `Nothing to do: ${to ?? "no release"} is active.`;
  const move = `${dry_run ? "Would roll" : "Rolled"} back from ${from ?? "no release"} to ${to ?? "no release"}.`;
  return [move, ...describeDifference(lessons)].join("\n");
}

export function addDecisionCommands(command: Command): void {
  const deciding = (name: string): Command =>
    withOperatorOptions(command.command(name)).option("--reason <text>", "why, for the audit log");

  deciding("approve")
    .description("sign in and make a candidate the active release")
    .argument("<id>")
    .option("--digest <digest>", "the digest that you saw; without it the release is shown and you are asked")
    .option("--acknowledge <concerns>", "with --digest: the concerns that you accept, such as unevaluated", commaList)
    .action(async (id: string, options: DecisionOptions) => {
      const release = await asOperator(options, async (call) => {
        const approval = await approvalOf(await call("GET", releasePath(id)), options);
        return call<ReleaseDetail>("POST", `${releasePath(id)}/approve`, approval);
      });
      const done = oneLine(`${release.id} is now the active release of ${release.agent}.`);
      print(options, release, () => [done, ...(options.digest ? describeDifference(release.lessons) : [])].join("\n"));
    });

  deciding("reject")
    .description("sign in and reject a candidate")
    .argument("<id>")
    .action(async (id: string, options: DecisionOptions) => {
      const release = await asOperator(options, (call) =>
        call<ReleaseView>("POST", `${releasePath(id)}/reject`, { reason: options.reason }),
      );
      print(options, release, () => `Rejected ${release.id}`);
    });

  deciding("rollback")
    .description("sign in and return to an earlier release")
    .argument("<agent>")
    .option("--to <id>", 'an approved release, or "none" (default: what the active one replaced)')
    .option("--dry-run", "show what would change")
    .action(async (agent: string, options: DecisionOptions) => {
      print(options, await asOperator(options, (call) => rollBack(call, agent, options)), describeRollback);
    });
}
