// All that is stored of a trace besides its spans.

import type { StoredFeedback } from "../api/feedback.ts";
import { type Alias, aliasesOf } from "./aliases.ts";
import { type Delivery, type DerivedTurn, deriveInFull, type Judging, placeholderTurns } from "./derive.ts";
import { evaluationsOf } from "./evaluations.ts";
import { type Mention, mentionsOf } from "./mentions.ts";
import { outlineOf, type Section } from "./outline.ts";
import { canExtend, isLongRunning } from "./running-turn.ts";
import { type IndexedTurn, indexTurn } from "./summary.ts";

export interface Derived {
  turns: IndexedTurn[];
  outline: Section[];
  aliases?: Alias[];
  mentions?: Mention[];
  /** What its evaluation events say. */
  feedback?: StoredFeedback[];
  /** The turns' search entries hold their marks alone. */
  lacksText?: boolean;
  /** Its spans, where they are of a long turn that runs on. */
  openSpanIds?: string[];
  /** What deriving threw. */
  fault?: unknown;
}

/** `part` is for the new spans of a running turn, and `text` for a trace of which only search lacks anything. */
export type Extent = "whole" | "without text" | "part" | "text";

function derivedFrom(deliveries: Delivery[], turns: DerivedTurn[], extent: Extent): Derived {
  const lacksText = extent === "without text" || extent === "part";
  const indexed = turns.map(({ trajectory }) => indexTurn(trajectory, !lacksText));
  if (extent === "text") return { turns: indexed, outline: [] };
  const isOpen = extent === "part" ? canExtend(deliveries, turns) : isLongRunning(turns);
  return {
    turns: indexed,
    outline: extent === "part" ? [] : outlineOf(deliveries, turns),
    ...evaluationsOf(deliveries, turns, aliasesOf(deliveries, turns)),
    mentions: mentionsOf(deliveries, indexed),
    lacksText,
    openSpanIds: isOpen
      ? [...new Set(deliveries.flatMap(({ spans }) => spans.map(({ spanId }) => spanId)))]
      : undefined,
    fault: turns[0]?.fault,
  };
}

/** A fault in deriving must not cost the spans: they are kept and listed, and a later version rebuilds them. */
export function placeholderFor(deliveries: Delivery[], fault: unknown): Derived {
  const turns = placeholderTurns(deliveries, fault).map(({ trajectory }) => indexTurn(trajectory));
  return { turns, outline: [], mentions: mentionsOf(deliveries, turns), fault };
}

export function deriveTrace(deliveries: Delivery[], judging: Judging, extent: Extent = "whole"): Derived {
  try {
    return derivedFrom(deliveries, deriveInFull(judging, deliveries), extent);
  } catch (fault) {
    return placeholderFor(deliveries, fault);
  }
}
