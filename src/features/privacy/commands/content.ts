import { Command, Option } from "commander";
import type { Client } from "../../../api/client.ts";
import { describeApplied } from "../../../api/privacy-text.ts";
import { oneLine, print, table } from "../../../lib/terminal/output.ts";
import {
  type ContentPolicy,
  EVERY_AGENT,
  PERSONAL_KINDS,
  PolicySettings,
  policyOf,
} from "../../../model/content-policy.ts";
import { AgentName } from "../../../model/fields.ts";
import { type ApiOptions, withApiOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import { confirmLoss, type LossOptions } from "./confirm-loss.ts";

interface SetOptions extends ApiOptions {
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
async function setPolicy(cli: Cli, name: string, options: SetOptions): Promise<void> {
  const { drop, keep, maskSecrets, mask, pattern, service = [] } = options;
  if ((drop ?? keep ?? maskSecrets ?? mask ?? pattern ?? service[0]) === undefined) {
    throw new Error(
      "say what to do: --drop, --keep, --mask-secrets, --no-mask-secrets, --mask, --pattern or --service",
    );
  }
  const agent = AgentName.parse(name);
  const save = async (api: Client): Promise<ContentPolicy> => {
    const earlier = policyOf((await api.call("GET /v1/content-policies")).items, agent);
    const body = PolicySettings.parse({
      content: drop ? "drop" : keep ? "keep" : earlier.content,
      mask_secrets: maskSecrets ?? earlier.mask_secrets,
      mask_personal: [
        ...new Set(mask ? mask.flatMap((kinds) => kinds.split(",")) : mask === false ? [] : earlier.mask_personal),
      ],
      mask_patterns: (pattern ?? earlier.mask_patterns) || [],
      services: [...(earlier.agent === agent ? earlier.services : []), ...service],
    });
    const { items: known } = await api.call("GET /v1/agents");
    if (agent !== EVERY_AGENT && !known.some((one) => one.agent === agent)) {
      console.error(oneLine(`No turn of "${agent}" is stored. The name must match exactly; see spanwheel status.`));
    }
    return api.call("PUT /v1/content-policies/:agent", { params: { agent }, body });
  };
  print(options, await cli.api(options, save, { creates: true }), describePolicy);
}

async function apply(cli: Cli, agent: string | undefined, options: ApiOptions & LossOptions): Promise<void> {
  const applied = await cli.api(options, async (api) => {
    const run = (dry_run?: boolean) => api.call("POST /v1/screenings", { body: { agent, dry_run } });
    if (!options.dryRun && !options.yes) await confirmLoss(describeApplied(await run(true), false));
    return run(options.dryRun);
  });
  print(options, applied, () => describeApplied(applied, !options.dryRun));
}

export function contentCommand(cli: Cli): Command {
  const command = new Command("content").description("drop content, or mask secrets and personal data");

  withApiOptions(command.command("set"))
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
    .action((agent: string, options: SetOptions) => setPolicy(cli, agent, options));

  withApiOptions(command.command("apply"))
    .description("apply the policies to what is already stored")
    .argument("[agent]", "to this agent's data alone")
    .option("--dry-run", "count what would change")
    .option("--yes", "do not ask")
    .action((agent: string | undefined, options: ApiOptions & LossOptions) => apply(cli, agent, options));

  withApiOptions(command.command("list"))
    .description("list content policies")
    .action(async (options: ApiOptions) => {
      const { items } = await cli.api(options, (api) => api.call("GET /v1/content-policies"));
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

  withApiOptions(command.command("remove"))
    .description("remove an agent's content policy")
    .argument("<agent>")
    .action(async (agent: string, options: ApiOptions) => {
      await cli.api(options, (api) => api.call("DELETE /v1/content-policies/:agent", { params: { agent } }));
      print(options, { agent, removed: true }, () => oneLine(`Removed the content policy of ${agent}`));
    });

  return command;
}
