// Applies content policies to spans before anything of them is stored.
import type { Span } from "../otlp/span.ts";
import { type RuleDefinition, rulesFor } from "../trajectories/rules.ts";
import type { RuleSet } from "../trajectories/stores.ts";
import { type Claim, claimsOn } from "./claimants.ts";
import { distil } from "./distil.ts";
import { type ContentPolicy, MAX_SERVICES, type PolicyStore } from "./policy.ts";
import { DROP, masking, rewriter } from "./rewrite.ts";

function treatment(rules: RuleDefinition[]): (claim: Claim) => Span[] {
  const mask = masking();
  const [masked, dropped, both] = [rewriter([mask]), rewriter([DROP]), rewriter([DROP, mask])];
  return ({ spans, agent, policies }) => {
    const masks = policies.some(({ mask_secrets }) => mask_secrets);
    if (policies.every(({ content }) => content === "keep")) return masks ? spans.map((span) => masked(span)) : spans;
    const rulesOf = (tool: string): RuleDefinition[] => rulesFor(rules, agent, tool);
    return spans.map((span) => (masks ? both : dropped)(span, distil(span, rulesOf)));
  };
}

/** Screens the traces of one request. `owner` is the agent that the sender's key is bound to. */
export class Screen {
  readonly #byAgent: Map<string, ContentPolicy>;
  readonly #owner: string | null;
  readonly #treat: (claim: Claim) => Span[];
  readonly #newServices = new Map<string, Set<string>>();

  constructor({ policies, rules }: RuleSet, owner: string | null) {
    this.#byAgent = new Map(policies.map((policy) => [policy.agent, policy]));
    this.#owner = owner;
    this.#treat = treatment(rules);
  }

  pass(trace: Span[]): Span[] {
    if (this.#byAgent.size === 0) return trace;
    const claims = claimsOn(trace, this.#owner, this.#byAgent);
    for (const { service, policies } of claims.flatMap(({ sighting }) => sighting ?? [])) {
      for (const { agent, services } of policies) {
        if (services.length >= MAX_SERVICES || services.includes(service)) continue;
        this.#newServices.set(agent, (this.#newServices.get(agent) ?? new Set<string>()).add(service));
      }
    }
    return claims.flatMap(this.#treat);
  }

  /** Adds to each policy the services in which its agent was seen for the first time. */
  async rememberServices(store: PolicyStore): Promise<void> {
    for (const [agent, services] of this.#newServices) await store.addServices(agent, [...services]);
  }
}
