import { Command, Option } from "commander";
import { describeRule } from "../../../api/rule-text.ts";
import { RuleDefinition, type RulePreview } from "../../../api/rules.ts";
import { commaList } from "../../../lib/terminal/arguments.ts";
import { oneLine, print, table } from "../../../lib/terminal/output.ts";
import type { TrajectoryStores } from "../../../storage/span-store.ts";
import { type ApiOptions, withApiOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import { awaitRebuild } from "./rebuild.ts";

interface AddOptions extends ApiOptions {
  agent?: string;
  exitCodes?: string[];
  command?: string;
  returned?: boolean;
  ignoreErrorText?: boolean;
  field?: string;
  equals?: string;
  outcome?: string;
  otherwise?: string;
  dryRun?: boolean;
}

function definitionOf(tool: string, options: AddOptions): RuleDefinition {
  const { agent, exitCodes, command, returned, field, equals, outcome, otherwise } = options;
  if (exitCodes)
    return RuleDefinition.parse({ type: "exit_codes", tool, agent, codes: exitCodes.map(Number), command });
  if (returned) return RuleDefinition.parse({ type: "returned", tool, agent });
  if (options.ignoreErrorText) return RuleDefinition.parse({ type: "ignore_error_text", tool, agent });
  if (field === undefined || equals === undefined)
    throw new Error("say what the rule is: --exit-codes, --returned, --ignore-error-text, or --field with --equals");
  return RuleDefinition.parse({ type: "field", tool, agent, path: field, equals, outcome, otherwise });
}

function describePreview({ turns, changes }: RulePreview): string {
  const lines = changes.map(({ from, to, calls }) => `  ${calls} calls would go from ${from} to ${to}`);
  return [
    `In the newest ${turns} turns that it could apply to:`,
    ...(lines.length > 0 ? lines : ["  nothing would change"]),
  ].join("\n");
}

const SETTLED = ["ok", "failed"];
/** The flags of each type of rule, which exclude those of the others. */
const FLAGS_BY_TYPE = [
  ["exitCodes", "command"],
  ["returned"],
  ["ignoreErrorText"],
  ["field", "equals", "outcome", "otherwise"],
];

function flag(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.conflicts(FLAGS_BY_TYPE.filter((names) => !names.includes(option.attributeName())).flat());
}

export function ruleCommand(cli: Cli<TrajectoryStores>): Command {
  const command = new Command("rule").alias("rules").description("say what success means for a tool");

  withApiOptions(command.command("add"))
    .description("add a rule and derive stored turns again")
    .argument("<tool>", "a tool's name; * stands for any run of characters")
    .option("--agent <name>", "for this agent only")
    .addOption(flag("--exit-codes <codes>", "these exit codes are success").argParser<string[]>(commaList))
    .addOption(flag("--command <program>", "with --exit-codes: only from this program"))
    .addOption(flag("--returned", "returning without an error is success"))
    .addOption(flag("--ignore-error-text", "text that reads like an error is no failure"))
    .addOption(flag("--field <path>", "a field of the result, such as job.state"))
    .addOption(flag("--equals <value>", "with --field: the value to look for"))
    .addOption(flag("--outcome <outcome>", "with --field: the outcome on a match (default: ok)").choices(SETTLED))
    .addOption(flag("--otherwise <outcome>", "with --field: the outcome for another value").choices(SETTLED))
    .option("--dry-run", "show what would change")
    .action(async (tool: string, options: AddOptions) => {
      const body = definitionOf(tool, options);
      if (options.dryRun) {
        const preview = await cli.api(options, (api) => api.call("POST /v1/rules/preview", { body }));
        return print(options, preview, describePreview);
      }
      const rule = await cli.api(options, (api) => api.call("POST /v1/rules", { body }), { creates: true });
      await awaitRebuild(cli, options);
      print(options, rule, () => oneLine(`${rule.id}: for ${rule.tool}, ${describeRule(rule)}`));
    });

  withApiOptions(command.command("list"))
    .description("list rules, oldest first")
    .action(async (options: ApiOptions) => {
      const { items: rules } = await cli.api(options, (api) => api.call("GET /v1/rules"));
      const rows = rules.map((rule) => [rule.id, rule.agent ?? "(all)", rule.tool, describeRule(rule)]);
      print(options, { items: rules }, () => table(["ID", "AGENT", "TOOL", "RULE"], rows));
    });

  withApiOptions(command.command("remove"))
    .description("remove a rule and derive stored turns again")
    .argument("<id>")
    .action(async (id: string, options: ApiOptions) => {
      await cli.api(options, (api) => api.call("DELETE /v1/rules/:id", { params: { id } }));
      await awaitRebuild(cli, options);
      print(options, { id, removed: true }, () => `Removed ${id}`);
    });

  return command;
}
