import { Command, Option } from "commander";
import { Proposal } from "../../../api/proposal.ts";
import { withExistingStore, withStore } from "../../../app/cli/data.ts";
import { integerBetween } from "../../../lib/terminal/arguments.ts";
import { localActor } from "../../../lib/terminal/local-actor.ts";
import { print, table } from "../../../lib/terminal/output.ts";
import { readTextFile } from "../../../lib/terminal/text-file.ts";
import { AgentName } from "../../../model/fields.ts";
import { type DataOptions, withDataOptions } from "../../command-options.ts";
import { propose } from "../propose.ts";
import { knownAgents } from "../status.ts";
import { listReleases, viewRelease } from "../view.ts";
import { addDecisionCommands } from "./release-decisions.ts";
import { describeCandidate, describeRelease, summariseContent, summariseDecision } from "./release-text.ts";

interface ProposeOptions extends DataOptions {
  prompt?: string;
  promptFile?: string;
  replace?: boolean;
  model?: string;
  provider?: string;
  baseUrl?: string;
  api?: string;
  contextWindow?: number;
  maxTokens?: number;
  note?: string;
}

async function proposalOf(options: ProposeOptions): Promise<Proposal> {
  const text = options.promptFile ? (await readTextFile(options.promptFile)).trim() : options.prompt;
  const { provider, baseUrl: base_url, api, contextWindow: context_window, maxTokens: max_tokens } = options;
  const model = { name: options.model, provider, base_url, api, context_window, max_tokens };
  return Proposal.parse({
    prompt: text === undefined && !options.replace ? undefined : { text, mode: options.replace ? "replace" : "append" },
    model: Object.values(model).some((value) => value !== undefined) ? model : undefined,
    note: options.note,
  });
}

export function releaseCommand(): Command {
  const command = new Command("release")
    .alias("releases")
    .description("propose, approve and roll back prompts and models");
  const tokens = integerBetween(1, 1e9);

  withDataOptions(command.command("propose"))
    .description("add a candidate, which changes nothing until it is approved")
    .argument("<agent>")
    .option("--prompt <text>", "text to append to the agent's own prompt")
    .addOption(new Option("--prompt-file <path>", "the same, from a file").conflicts("prompt"))
    .option("--replace", "replace the agent's own prompt, tool instructions and all")
    .option("--model <name>", "a model, with --provider or --base-url")
    .option("--provider <id>", "one of the host's own providers")
    .option("--base-url <url>", "an endpoint that serves the model")
    .option("--api <api>", "the endpoint's API (default: openai-completions)")
    .option("--context-window <tokens>", "the endpoint's context size (default: 128000)", tokens)
    .option("--max-tokens <tokens>", "the endpoint's longest answer (default: 4096)", tokens)
    .option("--note <text>", "why this is proposed")
    .action(async (agent: string, options: ProposeOptions) => {
      const proposal = await proposalOf(options);
      const release = await withStore(options, (store) =>
        propose(store, AgentName.parse(agent), proposal, localActor()),
      );
      print(options, release, describeCandidate);
    });

  withDataOptions(command.command("list"))
    .description("list releases, newest first")
    .argument("[agent]")
    .action(async (agent: string | undefined, options: DataOptions) => {
      const items = await withExistingStore(options, async (store) => {
        const agents = agent === undefined ? await knownAgents(store) : [agent];
        return (await Promise.all(agents.map((name) => listReleases(store, name)))).flat();
      });
      const rows = items.map((release) => [
        release.id,
        release.agent,
        release.status,
        summariseContent(release),
        release.verdict?.verdict,
        summariseDecision(release),
      ]);
      print(options, { items }, () => table(["ID", "AGENT", "STATUS", "CHANGES", "VERDICT", "DECISION"], rows));
    });

  withDataOptions(command.command("show"))
    .description("show one release, whole")
    .argument("<id>")
    .action(async (id: string, options: DataOptions) => {
      print(options, await withExistingStore(options, (store) => viewRelease(store, id)), describeRelease);
    });

  addDecisionCommands(command);
  return command;
}
