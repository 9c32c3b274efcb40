import type { Command } from "commander";
import type { BodyOf, Client } from "../../../api/client.ts";
import type { LessonDifference } from "../../../api/lessons.ts";
import { describeWithdrawn } from "../../../api/release-text.ts";
import type { Concern, ReleaseDetail, RollbackResult } from "../../../api/releases.ts";
import { commaList } from "../../../lib/terminal/arguments.ts";
import { ask } from "../../../lib/terminal/ask.ts";
import { oneLine, print } from "../../../lib/terminal/output.ts";
import { type ApiOptions, withOperatorOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import { describeDifference } from "./evidence-text.ts";
import { describeEdit } from "./prompt-diff.ts";
import { describeRelease } from "./release-text.ts";

interface DecisionOptions extends ApiOptions {
  reason?: string;
  digest?: string;
  acknowledge?: Concern[];
  to?: string;
  dryRun?: boolean;
}

type Approval = BodyOf<"POST /v1/releases/:id/approve">;

/** With `--digest` the operator has seen the release elsewhere; without, it is shown here first. */
async function approvalOf(
  api: Client,
  release: ReleaseDetail,
  { digest, acknowledge, reason }: DecisionOptions,
): Promise<Approval> {
  if (digest) return { digest, acknowledge, reason };
  console.error(`${describeRelease(release)}${await describeEdit(api, release.agent, release.prompt)}\n`);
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

async function rollBack(api: Client, agent: string, { to, reason, dryRun }: DecisionOptions): Promise<Rollback> {
  const [route, params] = ["POST /v1/agents/:agent/rollback", { agent }] as const;
  const plan = await api.call(route, { params, body: { to: to === "none" ? null : to, dry_run: true } });
  const query = { from: plan.from, to: plan.to };
  const lessons = await api.call("GET /v1/agents/:agent/lessons/changes", { params, query });
  const body = { to: plan.to, reason, expected_generation: plan.generation };
  return { ...(dryRun ? plan : await api.call(route, { params, body })), lessons };
}

function describeRollback({ from, to, changed, dry_run, lessons }: Rollback): string {
  if (!changed) return `Nothing to do: ${to ?? "no release"} is active.`;
  const move = `${dry_run ? "Would roll" : "Rolled"} back from ${from ?? "no release"} to ${to ?? "no release"}.`;
  return [move, ...describeDifference(lessons)].join("\n");
}

export function addDecisionCommands(command: Command, cli: Cli): void {
  const deciding = (name: string): Command =>
    withOperatorOptions(command.command(name)).option("--reason <text>", "why, for the audit log");

  deciding("approve")
    .description("sign in and make a candidate the active release")
    .argument("<id>")
    .option("--digest <digest>", "the digest that you saw; without it the release is shown and you are asked")
    .option("--acknowledge <concerns>", "with --digest: the concerns that you accept, such as unevaluated", commaList)
    .action(async (id: string, options: DecisionOptions) => {
      const params = { id };
      const release = await cli.asOperator(options, async (api) => {
        const body = await approvalOf(api, await api.call("GET /v1/releases/:id", { params }), options);
        return api.call("POST /v1/releases/:id/approve", { params, body });
      });
      const done = oneLine(`${release.id} is now the active release of ${release.agent}.`);
      print(options, release, () => [done, ...(options.digest ? describeDifference(release.lessons) : [])].join("\n"));
    });

  deciding("reject")
    .description("sign in and reject a candidate")
    .argument("<id>")
    .action(async (id: string, options: DecisionOptions) => {
      const input = { params: { id }, body: { reason: options.reason } };
      const release = await cli.asOperator(options, (api) => api.call("POST /v1/releases/:id/reject", input));
      print(options, release, () => `Rejected ${release.id}`);
    });

  deciding("rollback")
    .description("sign in and return to an earlier release")
    .argument("<agent>")
    .option("--to <id>", 'an approved release, or "none" (default: what the active one replaced)')
    .option("--dry-run", "show what would change")
    .action(async (agent: string, options: DecisionOptions) => {
      print(options, await cli.asOperator(options, (api) => rollBack(api, agent, options)), describeRollback);
    });
}
