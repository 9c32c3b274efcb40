// Tells of findings that have just appeared. Only the last hour's turns are read at each check.

import { DERIVATION_VERSION } from "../../analysis/derive.ts";
import { describeFindings } from "../../analysis/findings/across-turns.ts";
import { DAY, HOUR } from "../../lib/time.ts";
import { FINDINGS, typeOfFinding } from "../../model/findings.ts";
import { hashOf } from "../../model/hash.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import type { FindingTotals } from "../../storage/traces/slices.ts";
import { type Alert, type AlertStores, pagePath } from "./store.ts";

type Stores = AlertStores & TrajectoryStores;

/** By a hash of agent and finding, the hour in which it was last seen. `told` is the same for one agent's news of one hour. */
type Seen = Record<string, { hour: number; told?: string }>;

const SETTING = "webhook.findings";
const QUIET_MS = 7 * DAY;
/** Of one agent in one hour. One more alert says that there are others. */
const MAX_TOLD = 5;
const MAX_LOOKED_UP = 50;
const MAX_REMEMBERED = 5000;

const keyOf = ({ agent, id }: FindingTotals): string => hashOf([agent, id]).slice(0, 16);
const thisHour = (): number => Math.floor(Date.now() / HOUR);
const weightOf = ({ id }: FindingTotals): number => FINDINGS[typeOfFinding(id)].weight;

const recentFindings = ({ slices }: Stores): Promise<FindingTotals[]> =>
  slices.findings({ from: new Date(Date.now() - HOUR), to: new Date(Date.now() + HOUR) });

const lately = (seen: Seen = {}): Seen =>
  Object.fromEntries(
    Object.entries(seen)
      .filter(([, { hour }]) => (thisHour() - hour) * HOUR <= QUIET_MS)
      .sort(([, a], [, b]) => b.hour - a.hour)
      .slice(0, MAX_REMEMBERED),
  );

function withSeen(seen: Seen, findings: FindingTotals[]): Seen {
  return {
    ...seen,
    ...Object.fromEntries(findings.map((one) => [keyOf(one), { ...seen[keyOf(one)], hour: thisHour() }])),
  };
}

/** For when the event is switched on: what is there already is not news. */
export async function overlookFindings(stores: Stores): Promise<void> {
  const recent = await recentFindings(stores);
  await stores.alerts.change<Seen>(SETTING, (seen) => ({ value: withSeen(lately(seen), recent) }));
}

/** Undefined if the week before had it. An error's text may quote a user, so only the tool is named. */
async function alertIfNew({ turns }: Stores, finding: FindingTotals): Promise<Alert | undefined> {
  const { agent, id, first_at } = finding;
  const filter = { agent, finding: id, rollouts: false };
  const before = { from: new Date(first_at - QUIET_MS), to: new Date(first_at) };
  if ((await turns.list({ ...filter, ...before }, { limit: 1 })).items.length > 0) return undefined;
  const [example] = (await turns.list({ ...filter, from: before.to }, { limit: 1 })).items;
  const tool = (example && describeFindings(example, []).find((one) => one.id === id)?.tool) ?? null;
  return {
    id: `finding:${keyOf(finding)}:${first_at}`,
    event: "new_finding",
    agent,
    text: `${agent} has a new finding: ${FINDINGS[typeOfFinding(id)].title} (${tool ?? id}), in ${finding.turns} ${finding.turns === 1 ? "turn" : "turns"}.`,
    path: pagePath(`/findings/${id}`, { agent }),
    details: { finding_id: id, tool, turns: finding.turns },
  };
}

const moreOf = (agent: string): Alert => ({
  id: `findings:${hashOf(agent)}:${thisHour()}`,
  event: "new_finding",
  agent,
  text: `${agent} has more than ${MAX_TOLD} new findings this hour. The others are not sent one by one.`,
  path: pagePath("/findings", { agent }),
  details: { finding_id: null, tool: null, turns: null },
});

export async function checkFindings(stores: Stores): Promise<void> {
  // Halfway through a rebuild, a finding may be in the new turns and not yet in the old.
  if ((await stores.traces.countOutdated(DERIVATION_VERSION)) > 0) return;
  const [recent, known] = [await recentFindings(stores), lately(await stores.settings.get<Seen>(SETTING))];
  const changed = recent.filter((one) => known[keyOf(one)]?.hour !== thisHour());
  const { old = [], unknown = [] } = Object.groupBy(changed, (one) => (known[keyOf(one)] ? "old" : "unknown"));
  const looked = new Map<FindingTotals, Alert | undefined>();
  for (const one of unknown.sort((a, b) => weightOf(b) - weightOf(a) || b.turns - a.turns).slice(0, MAX_LOOKED_UP))
    looked.set(one, await alertIfNew(stores, one));
  if (changed.length === 0) return;

  await stores.alerts.change<Seen>(SETTING, (stored) => {
    const before = lately(stored);
    const [value, alerts] = [withSeen(before, [...old, ...looked.keys()]), [] as Alert[]];
    for (const [one, alert] of looked) {
      // Another replica may have been faster.
      if (!alert || before[keyOf(one)]) continue;
      const told = `${hashOf(one.agent).slice(0, 8)}:${thisHour()}`;
      const count = Object.values(value).filter((other) => other.told === told).length;
      value[keyOf(one)] = { hour: thisHour(), told };
      if (count <= MAX_TOLD) alerts.push(count < MAX_TOLD ? alert : moreOf(one.agent));
    }
    return { value, alerts };
  });
}
