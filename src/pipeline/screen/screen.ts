// Applies content policies to spans before anything of them is stored.

import type { Delivery } from "../../analysis/derive.ts";
import { serviceOf } from "../../analysis/outline.ts";
import { rulesFor } from "../../analysis/rules.ts";
import type { RuleDefinition } from "../../api/rules.ts";
import { memoize } from "../../lib/memoize.ts";
import { SPANWHEEL } from "../../model/attributes.ts";
import {
  areAlike,
  type ContentPolicy,
  EVERY_AGENT,
  MAX_SERVICES,
  type PolicyStore,
  policyOf,
  strictest,
  type Treatment,
} from "../../model/content-policy.ts";
import { hasOptionalMasks } from "../../model/masks.ts";
import type { Span } from "../../otlp/span.ts";
import type { RuleSet } from "../../storage/span-store.ts";
import { summariseContent } from "./drop-content.ts";
import { masking } from "./mask-spans.ts";
import { type Claim, claimsIn } from "./owners.ts";
import { DROP, rewriter } from "./rewrite.ts";

/** `isGuess` marks the copy as one that any other copy of the span replaces. */
type Treat = (span: Span, agent: string, isGuess?: boolean) => Span;

function treating(treatment: Treatment, rules: RuleDefinition[]): Treat {
  const drops = treatment.content === "drop";
  const masks = treatment.mask_secrets || hasOptionalMasks(treatment);
  const rewrite = rewriter([...(drops ? [DROP] : []), ...(masks ? [masking(treatment)] : [])]);
  return (span, agent, isGuess) => {
    const findings = drops ? summariseContent(span, (tool) => rulesFor(rules, agent, tool)) : undefined;
    const isMarked = isGuess || (drops && span.attributes.has(SPANWHEEL.contentWithheld));
    return rewrite(span, isMarked ? { ...findings, [SPANWHEEL.contentWithheld]: "true" } : findings);
  };
}

export interface Screened {
  /** To be stored. */
  spans: Span[];
  /** Spans, as they were sent, whose agent is not known yet. They were screened for every agent that it could be. */
  undecided: Span[];
}

/** Screens the traces of one request. */
export class Screen {
  readonly #policies: ContentPolicy[];
  readonly #treats: (treatment: string) => Treat;
  /** Set where it makes no difference whose a span is. */
  readonly #treatAll: Treat | undefined;
  readonly #newServices = new Map<string, Set<string>>();

  constructor({ policies, rules }: Pick<RuleSet, "policies" | "rules">) {
    this.#policies = policies;
    this.#treats = memoize((treatment) => treating(JSON.parse(treatment), rules));
    const common = policyOf(policies, EVERY_AGENT);
    const isUniform = areAlike([common, ...policies]) && (common.content === "keep" || rules.length === 0);
    this.#treatAll = isUniform ? this.#treatFor([common]) : undefined;
  }

  /** `trace` is all that is known of the spans' trace. With `isFinal` no more of it is waited for. */
  pass(delivery: Delivery, trace: Delivery[] = [delivery], isFinal = false): Screened {
    const treatAll = this.#treatAll;
    if (treatAll) return { spans: delivery.spans.map((span) => treatAll(span, "")), undecided: [] };
    const claimOn = claimsIn(trace, this.#policies);
    const undecided: Span[] = [];
    const spans = delivery.spans.map((span) => {
      const claim = claimOn(span, delivery.owner);
      const { agent, policies, rivals } = claim;
      this.#noteService(span, claim);
      const possible = [...policies, ...rivals];
      const isGuess = !isFinal && rivals.length > 0 && !areAlike(possible);
      if (isGuess) undecided.push(span);
      return this.#treatFor(isGuess ? possible : policies)(span, agent, isGuess);
    });
    return { spans, undecided };
  }

  /** Adds to each policy the services in which its agent was seen for the first time. */
  async rememberServices(store: PolicyStore): Promise<void> {
    for (const [agent, services] of this.#newServices) await store.addServices(agent, [...services]);
  }

  #treatFor(policies: ContentPolicy[]): Treat {
    return this.#treats(JSON.stringify(strictest(policies)));
  }

  #noteService(span: Span, { agent, policies: [own] }: Claim): void {
    const service = serviceOf(span);
    if (own?.agent !== agent || own.services.length >= MAX_SERVICES || own.services.includes(service)) return;
    this.#newServices.set(agent, (this.#newServices.get(agent) ?? new Set<string>()).add(service));
  }
}
