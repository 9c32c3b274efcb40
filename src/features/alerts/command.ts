import { Argument, Command, Option } from "commander";
import { ALERT_EVENTS, type AlertEvent, type WebhookView } from "../../api/alerts.ts";
import type { Client } from "../../api/client.ts";
import {
  ALERT_MEASURES,
  type AlertMeasure,
  describeCondition,
  describeFilter,
  formatMeasure,
} from "../../api/threshold-text.ts";
import { MAX_WINDOW_MINUTES, type Threshold } from "../../api/thresholds.ts";
import { commaList, integerBetween } from "../../lib/terminal/arguments.ts";
import { factLines, oneLine, print, table } from "../../lib/terminal/output.ts";
import { amount } from "../amount-option.ts";
import { type ApiOptions, withOperatorOptions } from "../command-options.ts";
import type { Cli } from "../feature.ts";
import { turnFilterOf, withTurnFilters } from "../turns/index.ts";

interface SetOptions extends ApiOptions {
  events?: AlertEvent[];
  silentAfter?: number;
}

interface AddOptions extends ApiOptions {
  above?: number;
  below?: number;
  window?: number;
  minTurns?: number;
  name?: string;
}

function describeWebhook({ url, events, silent_after_minutes, last_delivery: last }: WebhookView): string {
  if (!url) return "No webhook is set, so nothing is checked or sent. Set one with: spanwheel alerts set URL";
  return factLines([
    // The path of a chat webhook is its credential.
    ["webhook", `${new URL(url).origin}/…`],
    ["events", events.join(", ") || "none"],
    ["silence", `after ${silent_after_minutes} minutes`],
    ["last", last && `${last.event} at ${last.at}: ${last.detail}`],
  ]).join("\n");
}

const describeThresholds = (thresholds: Threshold[]): string =>
  table(
    ["ID", "NAME", "WHEN", "FILTER", "VALUE", "CROSSED"],
    thresholds.map((one) => [
      one.id,
      one.name,
      describeCondition(one),
      describeFilter(one.filter) || null,
      one.value === null ? null : formatMeasure(one.measure, one.value),
      one.crossed_at,
    ]),
  );

async function show(api: Client): Promise<WebhookView & { thresholds: Threshold[] }> {
  return { ...(await api.call("GET /v1/webhook")), thresholds: (await api.call("GET /v1/webhook/thresholds")).items };
}

async function setWebhook(api: Client, address: string, { events, silentAfter }: SetOptions): Promise<WebhookView> {
  const now = await api.call("GET /v1/webhook");
  const url = address === "off" ? null : address;
  const body = { url, events: events ?? now.events, silent_after_minutes: silentAfter ?? now.silent_after_minutes };
  return api.call("PUT /v1/webhook", { body });
}

function add(api: Client, measure: AlertMeasure, options: AddOptions): Promise<Threshold> {
  const { above, below, window: window_minutes, minTurns: min_turns, name } = options;
  const limit = above ?? below;
  if (limit === undefined) throw new Error("give --above or --below");
  const given = Object.entries(turnFilterOf(options)).filter(([, value]) => value !== undefined);
  const filter = Object.fromEntries(given.map(([key, value]) => [key, String(value)]));
  const direction = above === undefined ? "below" : "above";
  return api.call("POST /v1/webhook/thresholds", {
    body: { name, measure, direction, limit, window_minutes, min_turns, filter },
  });
}

export function alertsCommand(cli: Cli): Command {
  const alerts = new Command("alerts").description("the webhook and its thresholds; with --url, it needs an operator");
  const verb = (name: string, about: string, isDefault = false): Command =>
    withOperatorOptions(alerts.command(name, { isDefault }).description(about));
  const reach = <T>(options: ApiOptions, use: (api: Client) => Promise<T>): Promise<T> =>
    options.url ? cli.asOperator(options, use) : cli.api(options, use);

  verb("show", "show the webhook and the thresholds", true).action(async (options: ApiOptions) =>
    print(options, await reach(options, show), ({ thresholds, ...webhook }) =>
      [describeWebhook(webhook), ...(thresholds.length > 0 ? [describeThresholds(thresholds)] : [])].join("\n\n"),
    ),
  );
  verb("set", "set the webhook")
    .argument("<address>", "where alerts are sent, or `off`")
    .option("--events <names>", `some of ${ALERT_EVENTS.join(", ")}`, commaList)
    .option("--silent-after <minutes>", "how long without a turn counts as silence", integerBetween(1, 43_200))
    .action(async (address: string, options: SetOptions) =>
      print(options, await reach(options, (api) => setWebhook(api, address, options)), describeWebhook),
    );
  withTurnFilters(verb("add", "add a threshold"), { except: ["from", "to"] })
    .addArgument(new Argument("<measure>").choices(Object.keys(ALERT_MEASURES)))
    .addOption(
      new Option("--above <limit>", "send an alert above this; 0.05 for 5%").argParser(amount).conflicts("below"),
    )
    .option("--below <limit>", "or below this", amount)
    .option("--window <minutes>", "how far back it looks (default: 60)", integerBetween(1, MAX_WINDOW_MINUTES))
    .option("--min-turns <count>", "with fewer turns in the window, it is not crossed", integerBetween(0, 1e9))
    .option("--name <text>", "opens the alert's text")
    .action(async (measure: AlertMeasure, options: AddOptions) =>
      print(options, await reach(options, (api) => add(api, measure, options)), (one) => describeThresholds([one])),
    );
  verb("remove", "remove a threshold")
    .argument("<id>")
    .action(async (id: string, options: ApiOptions) => {
      await reach(options, (api) => api.call("DELETE /v1/webhook/thresholds/:id", { params: { id } }));
      print(options, { id }, () => oneLine(`Removed ${id}.`));
    });
  verb("test", "send a test message").action(async (options: ApiOptions) => {
    const result = await reach(options, (api) => api.call("POST /v1/webhook/test"));
    print(options, result, ({ ok, detail }) => oneLine(`${ok ? "It arrived" : "It failed"}: ${detail}`));
    if (!result.ok) process.exitCode = 1;
  });
  return alerts;
}
