import { Command, InvalidArgumentError } from "commander";
import { MAX_RETENTION_DAYS, Retention, type RetentionView } from "../../../api/privacy.ts";
import { print } from "../../../lib/terminal/output.ts";
import { type ApiOptions, withApiOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import type { RetentionStore } from "../retention.ts";
import { confirmLoss, type LossOptions } from "./confirm-loss.ts";

type Options = ApiOptions & LossOptions;
type Needs = { retention: RetentionStore };

function retentionFrom(text: string): Retention {
  const days = /^off$/i.test(text) ? null : Number(/^(\d+) ?(?:d|days?)?$/i.exec(text)?.[1]);
  const { data } = Retention.safeParse({ days });
  if (!data) throw new InvalidArgumentError(`Give a number of days from 1 to ${MAX_RETENTION_DAYS}, or "off".`);
  return data;
}

const describe = ({ days }: Retention): string => `Traces are kept for ${days === null ? "ever" : `${days} days`}.`;
const describeLoss = ({ expired_traces }: RetentionView): string => `${expired_traces} traces would be removed.`;

async function set(cli: Cli<Needs>, retention: Retention, options: Options): Promise<void> {
  const put = (dry_run: boolean): Promise<RetentionView> =>
    cli.api(options, (api) => api.call("PUT /v1/retention", { body: { ...retention, dry_run } }), {
      creates: !options.dryRun,
    });
  const atStake = await put(true);
  if (options.dryRun) return print(options, atStake, describeLoss);
  if (atStake.expired_traces > 0 && !options.yes) await confirmLoss(describeLoss(atStake));
  const saved = await put(false);
  const told = (count: number, verb: string): string =>
    describe(retention) + (count > 0 ? ` ${verb} ${count} older ones.` : "");
  if (options.url) return print(options, saved, () => told(saved.expired_traces, "The service is removing"));
  const removed_traces = await cli.store(options, (store) => store.retention.sweep());
  print(options, { ...retention, removed_traces }, () => told(removed_traces, "Removed"));
}

export const retentionCommand = (cli: Cli<Needs>): Command =>
  withApiOptions(new Command("retention"))
    .description("show or set how long traces are kept")
    .argument("[days]", 'a number of days, or "off" to keep them for ever', retentionFrom)
    .option("--dry-run", "show how many traces would be removed")
    .option("--yes", "remove them without asking")
    .action(async (retention: Retention | undefined, options: Options) =>
      retention
        ? set(cli, retention, options)
        : print(options, await cli.api(options, (api) => api.call("GET /v1/retention")), describe),
    );
