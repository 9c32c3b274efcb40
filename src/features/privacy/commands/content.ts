import { Command, Option } from "commander";
import { withExistingStore, withStore } from "../../../app/cli/data.ts";
import { localActor } from "../../../lib/terminal/local-actor.ts";
import { terminalLog } from "../../../lib/terminal/log.ts";
import { oneLine, print, table } from "../../../lib/terminal/output.ts";
import {
  type ContentPolicy,
  EVERY_AGENT,
  PERSONAL_KINDS,
  PolicySettings,
  policyOf,
} from "../../../model/content-policy.ts";
import { AgentName } from "../../../model/fields.ts";
import { type DataOptions, withDataOptions } from "../../command-options.ts";
import { describeApplied } from "../applied.ts";
import { applyPolicies } from "../apply.ts";
import { confirmLoss, type LossOptions } from "./confirm-loss.ts";

interface SetOptions extends DataOptions {
  drop?: boolean;
  keep?: boolean;
  maskSecrets?: boolean;
  mask?: string[] | false;
  pattern?: string[] | false;
  service?: string[];
}

const masksOf = ({ mask_secrets, mask_personal, mask_patterns }: ContentPolicy): string[] => [
  ...(mask_secrets ? ["secrets"] : []),
  ...mask_personal,
  ...mask_patterns.map((pattern) => `/${pattern}/`),
];

function describePolicy(policy: ContentPolicy): string {
  const { agent, content } = policy;
  const whose = agent === EVERY_AGENT ? "agents without a policy of their own" : agent;
  const masks = masksOf(policy).join(", ") || "nothing";
  return oneLine(
    `From now on the content of ${whose} is ${content === "drop" ? "dropped" : "kept"}. Masked: ${masks}. For what is already stored, run spanwheel content apply.`,
  );
}

/** A flag that is not given leaves its setting as it was, which for a new policy is that of every agent. */
async function setPolicy(name: string, options: SetOptions): Promise<void> {
  const { drop, keep, maskSecrets, mask, pattern, service = [] } = options;
  if ((drop ?? keep ?? maskSecrets ?? mask ?? pattern ?? service[0]) === undefined) {
    throw new Error(
      "say what to do: --drop, --keep, --mask-secrets, --no-mask-secrets, --mask, --pattern or --service",
    );
  }
  const agent = AgentName.parse(name);
  const policy = await withStore(options, async (store) => {
    const earlier = policyOf(await store.policies.list(), agent);
    const settings = PolicySettings.parse({
      content: drop ? "drop" : keep ? "keep" : earlier.content,
      mask_secrets: maskSecrets ?? earlier.mask_secrets,
      mask_personal: [
        ...new Set(mask ? mask.flatMap((kinds) => kinds.split(",")) : mask === false ? [] : earlier.mask_personal),
      ],
      mask_patterns: (pattern ?? earlier.mask_patterns) || [],
      services: [...(earlier.agent === agent ? earlier.services : []), ...service],
    });
    if (agent !== EVERY_AGENT && !(await store.stats.agents()).includes(agent)) {
      console.error(oneLine(`No turn of "${agent}" is stored. The name must match exactly; see spanwheel status.`));
    }
    return store.policies.set({ agent, ...settings }, localActor());
  });
  print(options, policy, describePolicy);
}

async function apply(name: string | undefined, options: DataOptions & LossOptions): Promise<void> {
  const request = { agent: AgentName.optional().parse(name), actor: localActor(), log: terminalLog };
  const applied = await withExistingStore(options, async (store) => {
    if (options.dryRun || !options.yes) {
      const preview = await applyPolicies(store, { ...request, dryRun: true });
      if (options.dryRun) return preview;
      await confirmLoss(describeApplied(preview, false));
    }
    return applyPolicies(store, request);
  });
  print(options, applied, () => describeApplied(applied, !options.dryRun));
}

export function contentCommand(): Command {
  const command = new Command("content").description("drop content, or mask secrets and personal data");

  withDataOptions(command.command("set"))
    .description("set an agent's content policy")
    .argument("<agent>", "an agent's name, or '*' for every agent without a policy of its own")
    .addOption(new Option("--drop", "store no messages, arguments, results or error texts").conflicts("keep"))
    .option("--keep", "store them")
    .option("--mask-secrets", "replace keys, tokens and passwords, as is done by default")
    .option("--no-mask-secrets", "leave them")
    .option("--mask <kind...>", `also replace these: ${PERSONAL_KINDS.join(", ")}`)
    .option("--no-mask", "replace none of them")
    .option("--pattern <regex...>", "also replace what these match, in RE2's syntax")
    .option("--no-pattern", "remove the patterns")
    .option("--service <name...>", "a service.name under which the agent runs")
    .action(setPolicy);

  withDataOptions(command.command("apply"))
    .description("apply the policies to what is already stored")
    .argument("[agent]", "to this agent's data alone")
    .option("--dry-run", "count what would change")
    .option("--yes", "do not ask")
    .action(apply);

  withDataOptions(command.command("list"))
    .description("list content policies")
    .action(async (options: DataOptions) => {
      const items = await withExistingStore(options, (store) => store.policies.list());
      const rows = items.map((policy) => [
        policy.agent,
        policy.content,
        masksOf(policy).join(", ") || "nothing",
        policy.services.join(", ") || null,
      ]);
      print(options, { items }, () =>
        items.length > 0
          ? table(["AGENT", "CONTENT", "MASKED", "SERVICES"], rows)
          : "No policy is set: content is kept, with secrets masked.",
      );
    });

  withDataOptions(command.command("remove"))
    .description("remove an agent's content policy")
    .argument("<agent>")
    .action(async (agent: string, options: DataOptions) => {
      if (!(await withExistingStore(options, (store) => store.policies.remove(agent, localActor())))) {
        throw new Error(`${agent} has no content policy`);
      }
      print(options, { agent, removed: true }, () => oneLine(`Removed the content policy of ${agent}`));
    });

  return command;
}
