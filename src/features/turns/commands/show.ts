import { type Command, Option } from "commander";
import type { Client } from "../../../api/client.ts";
import type { StepQuery } from "../../../api/turns.ts";
import { integerBetween } from "../../../lib/terminal/arguments.ts";
import { print } from "../../../lib/terminal/output.ts";
import { OUTCOMES } from "../../../model/outcome.ts";
import { type ApiOptions, withApiOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import { describeTurn } from "./trajectory-tree.ts";

type Options = ApiOptions &
  Partial<Pick<StepQuery, "outcome" | "order" | "limit" | "cursor">> & { subAgent?: string; search?: string };

async function newestId(api: Client): Promise<string> {
  const [newest] = (await api.call("GET /v1/trajectories", { query: { limit: 1 } })).items;
  if (!newest) throw new Error("no turn has been recorded yet");
  return newest.id;
}

async function show(api: Client, id: string, options: Options): Promise<void> {
  const { subAgent, outcome, search, order, limit, cursor } = options;
  const asked = { sub_agent: subAgent, outcome, q: search, order, limit, cursor };
  if (options.json && Object.values(asked).every((value) => value === undefined))
    return print(options, await api.call("GET /v1/trajectories/:id", { params: { id } }), JSON.stringify);
  const query = { ...asked, fold: "auto", turn: true };
  const page = await api.call("GET /v1/trajectories/:id/steps", { params: { id }, query });
  print(options, page, () => describeTurn(page, asked));
}

export function addShow(trajectories: Command, cli: Cli): void {
  withApiOptions(trajectories.command("show"))
    .description("show one turn as a tree, a long one in pages; --json is whole unless a flag chooses steps")
    .argument("[id]", "the newest turn if left out")
    .option("--sub-agent <span>", "the steps of this sub-agent")
    .addOption(new Option("--outcome <outcome>", "steps that ended so").choices(OUTCOMES))
    .option("--search <words>", "steps that hold all these words")
    .addOption(new Option("--order <order>", "which steps come first").choices(["oldest", "newest"]))
    .option("--limit <number>", "how many steps; 200 if left out", integerBetween(1, 1000))
    .option("--cursor <cursor>", "continue an earlier page")
    .action((id: string | undefined, options: Options) =>
      cli.api(options, async (api) => show(api, id ?? (await newestId(api)), options)),
    );
}
