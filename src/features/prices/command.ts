import { Command, InvalidArgumentError } from "commander";
import type { Client } from "../../api/client.ts";
import { Price, scopeOfPrice } from "../../api/prices.ts";
import { Refusal } from "../../lib/errors.ts";
import { print, table } from "../../lib/terminal/output.ts";
import { type ApiOptions, withApiOptions, withOperatorOptions } from "../command-options.ts";
import type { Cli } from "../feature.ts";

type ScopeOptions = ApiOptions & { provider?: string; from?: string };
type SetOptions = ScopeOptions & Record<"input" | "output" | "cacheRead" | "cacheWrite" | "reasoning", number>;

const COLUMNS = Price.keyof().options;

function dollars(text: string): number {
  if (!/^\$?\d*\.?\d+$/.test(text)) throw new InvalidArgumentError("Give dollars for a million tokens, such as 2.50.");
  return Number(text.replace("$", ""));
}

function describePrices({ items }: { items: Price[] }): string {
  if (items.length === 0) return "No prices of your own: the bundled list applies.";
  const header = COLUMNS.map((name) => name.replace("_", " ").toUpperCase());
  return `${table(
    header,
    items.map((price) => COLUMNS.map((name) => price[name])),
  )}\nUS dollars for a million tokens.`;
}

async function change(cli: Cli, options: ApiOptions, edit: (prices: Price[]) => Price[]): Promise<void> {
  async function use(api: Client): Promise<{ items: Price[] }> {
    const current = await api.send("GET /v1/prices");
    const items = edit(((await current.json()) as { items: Price[] }).items);
    return api.call("PUT /v1/prices", { body: { items }, headers: { "if-match": current.headers.get("etag") ?? "*" } });
  }
  const saved = await (options.url ? cli.asOperator(options, use) : cli.api(options, use, { creates: true }));
  print(options, saved, () => `${describePrices(saved)}\nThe service prices stored turns again in the background.`);
}

const withScope = (command: Command): Command =>
  withOperatorOptions(command)
    .argument("<model>", "its name; * stands for any run of characters")
    .option("--provider <name>", "only that provider's calls")
    .option("--from <date>", "the first day, such as 2027-01-31");

export function priceCommand(cli: Cli): Command {
  const command = new Command("price").description(
    "add to the bundled prices or override them; with --url, as an operator",
  );

  withApiOptions(command.command("list"))
    .description("list your own prices")
    .action(async (options: ApiOptions) =>
      print(options, await cli.api(options, (api) => api.call("GET /v1/prices")), describePrices),
    );

  withScope(command.command("set"))
    .description("set a model's price, in US dollars for a million tokens")
    .requiredOption("--input <dollars>", "for input", dollars)
    .requiredOption("--output <dollars>", "for output", dollars)
    .option("--cache-read <dollars>", "for input read from the cache (default: as other input)", dollars)
    .option("--cache-write <dollars>", "for input written to the cache (default: as other input)", dollars)
    .option("--reasoning <dollars>", "for reasoning (default: as other output)", dollars)
    .action((model: string, options: SetOptions) => {
      const { provider, from, input, output, cacheRead: cache_read, cacheWrite: cache_write, reasoning } = options;
      const price = Price.parse({ model, provider, from, input, output, cache_read, cache_write, reasoning });
      return change(cli, options, (prices) => [
        ...prices.filter((one) => scopeOfPrice(one) !== scopeOfPrice(price)),
        price,
      ]);
    });

  withScope(command.command("remove"))
    .description("remove one of your own prices")
    .action((model: string, options: ScopeOptions) => {
      const scope = scopeOfPrice({ model, provider: options.provider ?? null, from: options.from ?? null });
      return change(cli, options, (prices) => {
        const kept = prices.filter((one) => scopeOfPrice(one) !== scope);
        if (kept.length < prices.length) return kept;
        throw new Refusal("not_found", "there is no price for this model, provider and first day");
      });
    });

  return command;
}
