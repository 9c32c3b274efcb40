import { Command } from "commander";
import type { Prompt, PromptVersion } from "../../api/prompts.ts";
import { oneLine, print, quoted, table } from "../../lib/terminal/output.ts";
import { type ApiOptions, withApiOptions } from "../command-options.ts";
import type { Cli } from "../feature.ts";
import { FIGURE_HEADERS, figureCells, minuteText } from "../statistics/index.ts";
import { type ListOptions, printList, withListOptions } from "../turns/index.ts";

const describeList = (items: PromptVersion[]): string =>
  table(
    ["PROMPT", "AGENT", "SINCE", ...FIGURE_HEADERS],
    items.map((one) => [one.prompt_hash, one.agent, minuteText(one.first_at), ...figureCells(one)]),
  );

function describePrompt({ text, against, diff }: Prompt): string {
  if (text === null) return "Its text was not recorded.";
  if (!against) return quoted(text);
  const changes = diff ? quoted(diff.trimEnd()) : "Its text was not recorded, or differs too much.";
  return `${quoted(text)}\n\nAgainst ${oneLine(against.prompt_hash)}:\n${changes}`;
}

export function promptsCommand(cli: Cli): Command {
  const command = new Command("prompts").description("look at the system prompts that agents ran");

  withListOptions(command.command("list", { isDefault: true }))
    .description("list prompt versions with their results, the newest first")
    .action((options: ListOptions) =>
      printList(cli, options, { route: "GET /v1/prompts", noun: "prompts", describe: describeList }),
    );

  withApiOptions(command.command("show"))
    .description("show one version's text, and how it differs from the one before")
    .argument("<hash>")
    .option("--agent <agent>", "whose, where several agents ran it")
    .option("--against <hash>", "another version to compare it with")
    .action(async (prompt_hash: string, options: ApiOptions & { agent?: string; against?: string }) => {
      const input = { params: { prompt_hash }, query: { agent: options.agent, against: options.against } };
      print(options, await cli.api(options, (api) => api.call("GET /v1/prompts/:prompt_hash", input)), describePrompt);
    });

  return command;
}
