import { Command, InvalidArgumentError } from "commander";
import type { Client } from "../../api/client.ts";
import type { Quota } from "../../api/usage.ts";
import { bytesIn } from "../../lib/terminal/arguments.ts";
import { print, table } from "../../lib/terminal/output.ts";
import { MEASURES, nounOf } from "../../model/usage.ts";
import { type ApiOptions, withOperatorOptions } from "../command-options.ts";
import type { Cli } from "../feature.ts";

const NONE = "none";
type Limit = number | typeof NONE;
type Options = ApiOptions & Partial<Record<"spans" | "bytes" | "rollouts" | "modelTokens" | "spansPerSecond", Limit>>;

function count(text: string): Limit {
  if (text === NONE) return NONE;
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("Give a whole number, or none.");
  return Number(text);
}

function size(text: string): Limit {
  if (text === NONE) return NONE;
  if (!Number.isSafeInteger(bytesIn(text)))
    throw new InvalidArgumentError("Give a size, such as 500MB or 5GB, or none.");
  return bytesIn(text);
}

const describeQuota = (quota: Quota): string =>
  table(
    ["QUOTA", "LIMIT"],
    [
      ...MEASURES.map((name) => [`${nounOf(name)} a day`, quota[name] ?? NONE]),
      ["spans a second", quota.spans_per_second ?? NONE],
    ],
  );

function changesIn({ spans, bytes, rollouts, modelTokens, spansPerSecond }: Options): Partial<Quota> {
  const given = Object.entries({ spans, bytes, rollouts, model_tokens: modelTokens, spans_per_second: spansPerSecond });
  return Object.fromEntries(
    given.flatMap(([name, limit]) => (limit === undefined ? [] : [[name, limit === NONE ? null : limit]])),
  );
}

function showOrChange(cli: Cli, options: Options): Promise<Quota> {
  const changes = changesIn(options);
  if (Object.keys(changes).length === 0) return cli.api(options, (api) => api.call("GET /v1/quota"));
  async function change(api: Client): Promise<Quota> {
    const current = await api.send("GET /v1/quota");
    const body = { ...((await current.json()) as Quota), ...changes };
    return api.call("PUT /v1/quota", { body, headers: { "if-match": current.headers.get("etag") ?? "*" } });
  }
  return options.url ? cli.asOperator(options, change) : cli.api(options, change);
}

export const quotaCommand = (cli: Cli): Command =>
  withOperatorOptions(new Command("quota"))
    .description("show the quotas, or change those that are named; with --url, as an owner. `none` lifts one")
    .option("--spans <count>", "spans and log records a day", count)
    .option("--bytes <size>", "their bytes a day, such as 5GB", size)
    .option("--rollouts <count>", "rollouts a day", count)
    .option("--model-tokens <count>", "tokens a day, of the service's own model calls", count)
    .option("--spans-per-second <count>", "the rate of ingest, on each replica", count)
    .action(async (options: Options) => print(options, await showOrChange(cli, options), describeQuota));
