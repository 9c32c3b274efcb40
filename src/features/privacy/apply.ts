// Applies the content policies to what was stored before them.

import type { Delivery } from "../../analysis/derive.ts";
import type { Log } from "../../lib/log.ts";
import type { AuditStore } from "../../model/audit.ts";
import { EVERY_AGENT, policyOf, strictest, type Treatment } from "../../model/content-policy.ts";
import type { Span } from "../../otlp/span.ts";
import { claimsIn } from "../../pipeline/screen/claimants.ts";
import { Screen } from "../../pipeline/screen/screen.ts";
import type { RuleSet, TrajectoryStores } from "../../storage/span-store.ts";
import type { Applied, RecordCounts } from "./applied.ts";
import { deriveUnread, type ErasureStore } from "./erasure.ts";

/** Undefined leaves the trace as it is. */
export type TraceChange = (trace: Delivery[]) => Delivery[] | undefined;
/** Undefined leaves the agent's records as they are. The agent of some feedback is not known. */
export type TreatmentOf = (agent: string | null) => Treatment | undefined;

/** Both work in short commits, and count what changed or, in a dry run, would. */
export interface RescreenStore {
  /** A changed trace is left stale. */
  traces(change: TraceChange, dryRun: boolean): Promise<number>;
  records(treatmentOf: TreatmentOf, dryRun: boolean): Promise<RecordCounts>;
}

interface Stores extends TrajectoryStores {
  rescreen: RescreenStore;
  erasure: ErasureStore;
  audit: AuditStore;
}

const isSame = (a: Span, b: Span): boolean =>
  [
    [a, b],
    [a.resource, b.resource],
    [a.scope, b.scope],
  ].every(([one, other]) => one === other || Buffer.compare((one as Span).bytes, (other as Span).bytes) === 0);

function traceChange(ruleSet: RuleSet, agent: string | undefined): TraceChange {
  // An agent that was never seen has nothing stored, unless in a service of its name.
  const policies = ruleSet.policies.map((policy) => ({ ...policy, services: [...policy.services, policy.agent] }));
  return (trace) => {
    const [screen, claimOn] = [new Screen({ ...ruleSet, policies }), claimsIn(trace, policies)];
    const isTheirs = (span: Span, owner: string | null): boolean => {
      const claim = agent === undefined ? undefined : claimOn(span, owner);
      return !claim || claim.agent === agent || claim.policies.some((policy) => policy.agent === agent);
    };
    let isChanged = false;
    const screened = trace.map(({ owner, spans }) => ({
      owner,
      spans: screen.pass({ owner, spans }, trace, true).spans.map((after, index) => {
        const before = spans[index] as Span;
        if (isSame(before, after) || !isTheirs(before, owner)) return before;
        isChanged = true;
        return after;
      }),
    }));
    return isChanged ? screened : undefined;
  };
}

/** One that is interrupted is finished by running it again. */
export async function applyPolicies(
  stores: Stores,
  { agent, dryRun = false, actor, log }: { agent?: string; dryRun?: boolean; actor: string; log: Log },
): Promise<Applied> {
  const ruleSet = await stores.rules.current();
  const { policies } = ruleSet;
  const common = policyOf(policies, EVERY_AGENT);
  const treatmentOf: TreatmentOf = (whose) => {
    if (whose === null) return agent ? undefined : { ...strictest([common, ...policies]), content: common.content };
    const policy = policyOf(policies, whose);
    return agent === undefined || agent === whose || agent === policy.agent ? policy : undefined;
  };

  if (!dryRun) await stores.audit.add({ actor, action: "content.apply", agent });
  const traces = await stores.rescreen.traces(traceChange(ruleSet, agent), dryRun);
  // Summaries, search entries and statistics quote the old spans until they are derived again.
  if (!dryRun) await deriveUnread(stores, log);
  const records = await stores.rescreen.records(treatmentOf, dryRun);
  return { traces, ...records, files_rewritten: !dryRun && (await stores.erasure.wipe()) };
}
