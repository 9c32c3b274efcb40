import { Command, Option } from "commander";
import type { Client } from "../../../api/client.ts";
import { Proposal } from "../../../api/proposal.ts";
import type { TriedTurn } from "../../../api/try-turn.ts";
import { oneLine, print, quoted } from "../../../lib/terminal/output.ts";
import { ownCommand } from "../../../lib/terminal/own-command.ts";
import { readTextFile } from "../../../lib/terminal/text-file.ts";
import { truncate } from "../../../lib/text.ts";
import { type ApiOptions, withApiOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";

interface TryOptions extends ApiOptions {
  prompt?: string;
  promptFile?: string;
  replace?: boolean;
  model?: string;
  save?: boolean;
}

type Tried = TriedTurn & { release_id: string | null };

function describeSide(title: string, { run, score, feedback }: TriedTurn["recorded"]): string {
  const calls = (run.tool_calls ?? []).map(({ name, arguments: given, outcome, unrecorded, error }) => {
    const ending = unrecorded ? "no recording" : [outcome, error].filter(Boolean).join(": ");
    return `  ${oneLine(`${name} ${truncate(JSON.stringify(given ?? {}), 200)} → ${truncate(ending, 200)}`)}`;
  });
  const heading = oneLine(
    `${title}${run.model ? ` on ${run.model}` : ""}${score === null ? "" : `, score ${score.toFixed(2)}`}`,
  );
  return [heading, ...calls, quoted(run.output || "(no answer)"), feedback && `  ${oneLine(feedback)}`]
    .filter(Boolean)
    .join("\n");
}

const describeTried = ({ agent, recorded, replayed, release_id }: Tried): string =>
  [
    describeSide("Recorded", recorded),
    describeSide("Replayed", replayed),
    release_id &&
      oneLine(`Saved as ${release_id}. Measure it with: ${ownCommand(`improve ${agent} --candidate ${release_id}`)}`),
  ]
    .filter(Boolean)
    .join("\n\n");

async function tryOn(api: Client, id: string, options: TryOptions): Promise<Tried> {
  const text = options.promptFile ? (await readTextFile(options.promptFile)).trim() : options.prompt;
  if (options.save && text === undefined && !options.model) throw new Error("--save needs a prompt or a model");
  const prompt = text === undefined ? undefined : ({ text, mode: options.replace ? "replace" : "append" } as const);
  const tried = await api.call("POST /v1/trajectories/:id/try", {
    params: { id },
    body: { prompt, model: options.model },
  });
  if (!options.save) return { ...tried, release_id: null };
  const body = Proposal.parse({ ...tried.change, note: `Tried on turn ${id}` });
  const release = await api.call("POST /v1/agents/:agent/releases", { params: { agent: tried.agent }, body });
  return { ...tried, release_id: release.id };
}

export function tryCommand(cli: Cli): Command {
  return withApiOptions(new Command("try"))
    .description("replay one recorded turn with another prompt or model, and show both runs; no tool is run")
    .argument("<turn>", "its id")
    .option("--prompt <text>", "text to append to the agent's own prompt")
    .addOption(new Option("--prompt-file <path>", "the same, from a file").conflicts("prompt"))
    .option("--replace", "replace the agent's own prompt")
    .option("--model <name>", "another model at the address of agent_model")
    .option("--save", "also propose the change as a candidate")
    .action(async (id: string, options: TryOptions) => {
      print(options, await cli.api(options, (api) => tryOn(api, id, options)), describeTried);
    });
}
