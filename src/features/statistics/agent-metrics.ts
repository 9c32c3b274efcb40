// How the agents are doing. Late spans, new rules and erasure change stored turns, so no count here only grows:
// all are gauges over recent hours, read from the store at each scrape and therefore alike on every replica.
import { Gauge, Registry } from "prom-client";
import { type Metric, mergeTallies, type Tally } from "../../analysis/counters.ts";
import { costOf, latencyOf, ofMetric, outcomeCounts } from "../../analysis/statistics.ts";
import { HOUR } from "../../lib/time.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";

const MAX_AGENTS = 50;
const MAX_TOOLS = 300;
const MAX_SERVICES = 200;
const OTHER = "(other)";
const METRICS: Metric[] = ["turn", "turn_latency", "tokens", "cost", "tool", "tool_latency"];

type AgentTally = Tally & { agent: string };
type Labels = Record<string, string>;

const agentOf = ({ agent }: AgentTally): string => agent;
const toolOf = ({ agent, name }: AgentTally): string => `${agent}\0${name}`;
const countOf = (tallies: Tally[]): number => tallies.reduce((sum, { count }) => sum + count, 0);

function busiest(tallies: AgentTally[], keyOf: (tally: AgentTally) => string, limit: number): Set<string> {
  const counts = [...Map.groupBy(tallies, keyOf)].map(([key, group]) => ({ key, count: countOf(group) }));
  counts.sort((a, b) => b.count - a.count || (a.key < b.key ? -1 : 1));
  return new Set(counts.slice(0, limit).map(({ key }) => key));
}

/** Senders choose the names, so only the busiest in `ranked` become labels. The rest still count, as one. */
function boundedBy(ranked: AgentTally[]): (tally: AgentTally) => AgentTally {
  const agents = busiest(ofMetric(ranked, "turn"), agentOf, MAX_AGENTS);
  const theirCalls = ofMetric(ranked, "tool").filter(({ agent }) => agents.has(agent));
  const tools = busiest(theirCalls, toolOf, MAX_TOOLS);
  return (tally) => ({
    ...tally,
    agent: agents.has(tally.agent) ? tally.agent : OTHER,
    name: tools.has(toolOf(tally)) ? tally.name : OTHER,
  });
}

function setOutcomes(gauge: Gauge, labels: Labels, tallies: Tally[]): void {
  for (const [outcome, count] of Object.entries(outcomeCounts(tallies))) gauge.set({ ...labels, outcome }, count);
}

function setLatency(gauge: Gauge, labels: Labels, tallies: Tally[]): void {
  for (const [stat, ms] of Object.entries(latencyOf(mergeTallies(tallies)) ?? {}))
    gauge.set({ ...labels, stat }, ms / 1000);
}

export async function agentMetrics({ stats, outlines }: TrajectoryStores, now = Date.now()): Promise<Registry> {
  const registry = new Registry();
  const gauge = (name: string, help: string, ...labelNames: string[]): Gauge =>
    new Gauge({ name: `spanwheel_${name}`, help, labelNames, registers: [registry] });
  const windowed = (name: string, help: string, ...labels: string[]): Gauge => gauge(name, help, "window", ...labels);
  const length = windowed("window_seconds", "Length of the window: its whole hours and the hour under way");
  const turns = windowed("turns", "Turns that started in the window, by present outcome", "agent", "outcome");
  const turnTime = windowed("turn_duration_seconds", "Mean, p50 and p95 duration of those turns", "agent", "stat");
  const tokens = windowed("tokens", "Tokens that those turns reported", "agent", "direction");
  const cost = windowed("cost_usd", "US dollars that those turns cost, of those that have a price", "agent");
  const unpriced = windowed("unpriced_turns", "Those turns that have no price", "agent");
  const calls = windowed("tool_calls", "Tool calls of those turns, by present outcome", "agent", "tool", "outcome");
  const callTime = windowed(
    "tool_duration_seconds",
    "Mean, p50 and p95 duration of those calls",
    "agent",
    "tool",
    "stat",
  );

  const services = gauge("service_info", "1 for each service that has spans, for a dashboard's picker", "service");
  for (const service of await outlines.services(null, MAX_SERVICES)) services.set({ service }, 1);

  let bound: ReturnType<typeof boundedBy> | undefined;
  // The longest window comes first and decides the labels of both.
  for (const hours of [24, 1]) {
    const window = `${hours}h`;
    const from = now - (now % HOUR) - hours * HOUR;
    const tallies = await stats.byAgent(METRICS, { from: new Date(from), to: new Date(now - (now % HOUR) + HOUR) });
    bound ??= boundedBy(tallies);
    length.set({ window }, (now - from) / 1000);
    for (const [agent, ofAgent] of Map.groupBy(tallies.map(bound), agentOf)) {
      setOutcomes(turns, { window, agent }, ofMetric(ofAgent, "turn"));
      setLatency(turnTime, { window, agent }, ofMetric(ofAgent, "turn_latency"));
      for (const { label, total } of ofMetric(ofAgent, "tokens"))
        tokens.inc({ window, agent, direction: label }, total);
      const { cost_usd, unpriced_turns } = costOf(ofAgent);
      if (cost_usd !== null) cost.set({ window, agent }, cost_usd);
      unpriced.set({ window, agent }, unpriced_turns);
      const ofTools = ofAgent.filter(({ metric }) => metric === "tool" || metric === "tool_latency");
      for (const [tool, ofTool] of Map.groupBy(ofTools, ({ name }) => name)) {
        setOutcomes(calls, { window, agent, tool }, ofMetric(ofTool, "tool"));
        setLatency(callTime, { window, agent, tool }, ofMetric(ofTool, "tool_latency"));
      }
    }
  }
  return registry;
}
