import { Command, Option } from "commander";
import type { Client } from "../../../api/client.ts";
import { Proposal } from "../../../api/proposal.ts";
import { verdictLabel } from "../../../api/release-text.ts";
import type { ReleaseDetail, ReleaseView } from "../../../api/releases.ts";
import { fileDigest } from "../../../lib/file-digest.ts";
import { integerBetween } from "../../../lib/terminal/arguments.ts";
import { print, table } from "../../../lib/terminal/output.ts";
import { readTextFile } from "../../../lib/terminal/text-file.ts";
import { AgentName } from "../../../model/fields.ts";
import { type ApiOptions, withApiOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import { addPolicyCommand } from "./approval-policy.ts";
import { describeEdit } from "./prompt-diff.ts";
import { addDecisionCommands } from "./release-decisions.ts";
import { describeCandidate, describeRelease, summariseContent, summariseDecision } from "./release-text.ts";

interface ProposeOptions extends ApiOptions {
  prompt?: string;
  promptFile?: string;
  replace?: boolean;
  model?: string;
  provider?: string;
  baseUrl?: string;
  api?: string;
  contextWindow?: number;
  maxTokens?: number;
  weights?: string;
  trainedOn?: string;
  note?: string;
}

async function proposalOf(options: ProposeOptions): Promise<Proposal> {
  const text = options.promptFile ? (await readTextFile(options.promptFile)).trim() : options.prompt;
  const { provider, baseUrl: base_url, api, contextWindow: context_window, maxTokens: max_tokens } = options;
  if (options.trainedOn && !options.weights) throw new Error("--trained-on needs --weights");
  const weights_digest = options.weights?.startsWith("sha256:")
    ? options.weights
    : options.weights && (await fileDigest(options.weights));
  const model = { name: options.model, provider, base_url, api, context_window, max_tokens, weights_digest };
  return Proposal.parse({
    prompt: text === undefined && !options.replace ? undefined : { text, mode: options.replace ? "replace" : "append" },
    model: Object.values(model).some((value) => value !== undefined) ? model : undefined,
    note: options.note,
  });
}

/** The ledger comes first, so that no cycle can measure the model without it. */
async function propose(api: Client, agent: string, body: Proposal, trainedOn?: string): Promise<ReleaseDetail> {
  if (trainedOn && body.model && "base_url" in body.model && body.model.weights_digest) {
    const { name, weights_digest } = body.model;
    await api.call("POST /v1/ledger/:id/models", { params: { id: trainedOn }, body: { agent, name, weights_digest } });
  }
  return api.call("POST /v1/agents/:agent/releases", { params: { agent }, body });
}

async function releasesOf(api: Client, agent: string | undefined): Promise<ReleaseView[]> {
  const agents = agent === undefined ? (await api.call("GET /v1/agents")).items : [{ agent }];
  const lists = await Promise.all(agents.map((params) => api.call("GET /v1/agents/:agent/releases", { params })));
  return lists.flatMap(({ items }) => items);
}

export function releaseCommand(cli: Cli): Command {
  const command = new Command("release")
    .alias("releases")
    .description("propose, approve and roll back prompts and models");
  const tokens = integerBetween(1, 1e9);

  withApiOptions(command.command("propose"))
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
    .option("--weights <path>", "the file or folder that the endpoint serves, or its digest")
    .option("--trained-on <id>", "the export that they learned from, whose turns then stay out of their holdout")
    .option("--note <text>", "why this is proposed")
    .action(async (agent: string, options: ProposeOptions) => {
      const [name, body] = [AgentName.parse(agent), await proposalOf(options)];
      const release = await cli.api(options, (api) => propose(api, name, body, options.trainedOn), { creates: true });
      print(options, release, describeCandidate);
    });

  withApiOptions(command.command("list"))
    .description("list releases, newest first")
    .argument("[agent]")
    .action(async (agent: string | undefined, options: ApiOptions) => {
      const items = await cli.api(options, (api) => releasesOf(api, agent));
      const rows = items.map((release) => [
        release.id,
        release.agent,
        release.status,
        summariseContent(release),
        release.verdict && verdictLabel(release.verdict),
        summariseDecision(release),
      ]);
      print(options, { items }, () => table(["ID", "AGENT", "STATUS", "CHANGES", "VERDICT", "DECISION"], rows));
    });

  withApiOptions(command.command("show"))
    .description("show one release, whole")
    .argument("<id>")
    .action(async (id: string, options: ApiOptions) => {
      await cli.api(options, async (api) => {
        const release = await api.call("GET /v1/releases/:id", { params: { id } });
        const edit = await describeEdit(api, release.agent, release.prompt);
        print(options, release, () => describeRelease(release) + edit);
      });
    });

  addDecisionCommands(command, cli);
  addPolicyCommand(command, cli);
  return command;
}
