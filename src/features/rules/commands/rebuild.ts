import { Command } from "commander";
import { terminalLog } from "../../../lib/terminal/log.ts";
import { print } from "../../../lib/terminal/output.ts";
import { clearProgress, showProgress } from "../../../lib/terminal/progress.ts";
import { Indexer } from "../../../pipeline/indexing/indexer.ts";
import type { TrajectoryStores } from "../../../storage/span-store.ts";
import { type ApiOptions, withApiOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";

/** Derives stale traces in short transactions, so that a running service goes on ingesting. Returns how many traces the store holds. */
export async function deriveStale(store: TrajectoryStores): Promise<number> {
  const indexer = await Indexer.open(store, terminalLog);
  const { generation } = await store.rules.current();
  // Every trace is older than a generation that does not exist yet.
  const total = await store.traces.countStale(generation + 1);
  try {
    while (await indexer.step()) showProgress("Rebuilding", total - (await store.traces.countStale(generation)), total);
  } finally {
    clearProgress();
  }
  return total;
}

/** A running service derives in the background. On a data folder, the command does that itself, and counts the traces. */
export async function awaitRebuild(cli: Cli<TrajectoryStores>, options: ApiOptions): Promise<number | undefined> {
  return options.url ? undefined : cli.store(options, deriveStale);
}

export const rebuildCommand = (cli: Cli<TrajectoryStores>): Command =>
  withApiOptions(new Command("rebuild"))
    .description("derive every stored turn again from its spans")
    .action(async (options: ApiOptions) => {
      const { remaining_traces } = await cli.api(options, (api) => api.call("POST /v1/rebuild"));
      // A running service may have done some already, so what remains is not the count of what was rebuilt.
      const traces = (await awaitRebuild(cli, options)) ?? remaining_traces;
      const doing = options.url ? "The service is rebuilding" : "Rebuilt";
      print(options, { traces }, () => `${doing} the turns of ${traces} traces.`);
    });
