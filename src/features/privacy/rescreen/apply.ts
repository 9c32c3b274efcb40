// Applies the content policies to what was stored before them.
import type { Applied } from "../../../api/privacy.ts";
import { EVERY_AGENT, policyOf, strictest } from "../../../model/content-policy.ts";
import type { Span } from "../../../otlp/span.ts";
import { claimsIn } from "../../../pipeline/screen/owners.ts";
import { Screen } from "../../../pipeline/screen/screen.ts";
import { writeAudit } from "../../../storage/audit.ts";
import type { Engine } from "../../../storage/engine.ts";
import type { RuleSet } from "../../../storage/span-store.ts";
import { rescreenRecords, type TreatmentOf } from "./records.ts";
import { rescreenTraces, type TraceChange } from "./traces.ts";

export interface RescreenStore {
  /** Works in short commits. One that is interrupted is finished by running it again. */
  apply(
    ruleSet: RuleSet,
    how: { agent?: string; dryRun: boolean; actor: string; deriveUnread(): Promise<void> },
  ): Promise<Applied>;
}

const areEqual = (a: Uint8Array, b: Uint8Array): boolean => a === b || Buffer.compare(a, b) === 0;
const isSame = (a: Span, b: Span): boolean =>
  areEqual(a.bytes, b.bytes) && areEqual(a.resource.bytes, b.resource.bytes) && areEqual(a.scope.bytes, b.scope.bytes);

function traceChange(ruleSet: RuleSet, agent: string | undefined): TraceChange {
  // An agent that was never seen has nothing stored, unless in a service of its name.
  const policies = ruleSet.policies.map((policy) => ({ ...policy, services: [...policy.services, policy.agent] }));
  return (trace) => {
    const [screen, claimOn] = [new Screen({ ...ruleSet, policies }), claimsIn(trace, policies)];
    const isTheirs = (span: Span, owner: string | null): boolean => {
      const claim = agent === undefined ? undefined : claimOn(span, owner);
      return !claim || claim.agent === agent || claim.policies.some((policy) => policy.agent === agent);
    };
    return ({ owner, spans }) => {
      const screened = screen.pass({ owner, spans }, trace, true).spans.map((after, index) => {
        const before = spans[index] as Span;
        return before === after || isSame(before, after) || !isTheirs(before, owner) ? before : after;
      });
      return screened.some((span, index) => span !== spans[index]) ? { owner, spans: screened } : undefined;
    };
  };
}

export const rescreenStore = (engine: Engine): RescreenStore => ({
  async apply(ruleSet, { agent, dryRun, actor, deriveUnread }) {
    const { policies } = ruleSet;
    const common = policyOf(policies, EVERY_AGENT);
    const treatmentOf: TreatmentOf = (whose) => {
      if (whose === null) return agent ? undefined : { ...strictest([common, ...policies]), content: common.content };
      const policy = policyOf(policies, whose);
      return agent === undefined || agent === whose || agent === policy.agent ? policy : undefined;
    };

    if (!dryRun) await writeAudit(engine.writer, { actor, action: "content.apply", agent });
    const traces = await rescreenTraces(engine, traceChange(ruleSet, agent), dryRun);
    // Summaries, search entries and statistics quote the old spans until they are derived again.
    if (!dryRun) await deriveUnread();
    const records = await rescreenRecords(engine, treatmentOf, dryRun);
    return { traces, ...records, files_rewritten: !dryRun && (await engine.wipe()) };
  },
});
