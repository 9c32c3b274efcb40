import { Command, InvalidArgumentError } from "commander";
import { withExistingStore, withStore } from "../../../app/cli/data.ts";
import { localActor } from "../../../lib/terminal/local-actor.ts";
import { print } from "../../../lib/terminal/output.ts";
import { type DataOptions, withDataOptions } from "../../command-options.ts";
import {
  MAX_RETENTION_DAYS,
  Retention,
  type RetentionView,
  readRetention,
  saveRetention,
  sweep,
  viewRetention,
} from "../retention.ts";
import { confirmLoss, type LossOptions } from "./confirm-loss.ts";

type Options = DataOptions & LossOptions;

function retentionFrom(text: string): Retention {
  const days = /^off$/i.test(text) ? null : Number(/^(\d+) ?(?:d|days?)?$/i.exec(text)?.[1]);
  const { data } = Retention.safeParse({ days });
  if (!data) throw new InvalidArgumentError(`Give a number of days from 1 to ${MAX_RETENTION_DAYS}, or "off".`);
  return data;
}

const describe = ({ days }: Retention): string => `Traces are kept for ${days === null ? "ever" : `${days} days`}.`;
const describeLoss = ({ expired_traces }: RetentionView): string => `${expired_traces} traces would be removed.`;

async function show(options: Options): Promise<void> {
  print(
    options,
    await withExistingStore(options, async (store) => viewRetention(store, await readRetention(store))),
    describe,
  );
}

async function set(retention: Retention, options: Options): Promise<void> {
  if (options.dryRun)
    return print(options, await withExistingStore(options, (store) => viewRetention(store, retention)), describeLoss);
  const removed_traces = await withStore(options, async (store) => {
    const view = await viewRetention(store, retention);
    if (view.expired_traces > 0 && !options.yes) await confirmLoss(describeLoss(view));
    await saveRetention(store, retention, localActor());
    return sweep(store);
  });
  print(
    options,
    { ...retention, removed_traces },
    () => describe(retention) + (removed_traces > 0 ? ` Removed ${removed_traces} older ones.` : ""),
  );
}

export const retentionCommand = (): Command =>
  withDataOptions(new Command("retention"))
    .description("show or set how long traces are kept")
    .argument("[days]", 'a number of days, or "off" to keep them for ever', retentionFrom)
    .option("--dry-run", "show how many traces would be removed")
    .option("--yes", "remove them without asking")
    .action((retention: Retention | undefined, options: Options) =>
      retention ? set(retention, options) : show(options),
    );
