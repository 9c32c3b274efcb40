import type { Row } from "../table.ts";
import { measureConversations } from "./conversations.ts";
import { measureFreshness } from "./freshness.ts";
import { measureGrowing } from "./growing.ts";
import { measureOpening } from "./opening.ts";
import { measureHistory, measureScreenshots } from "./repeats.ts";
import { measureSmallRequests } from "./small-requests.ts";
import { measureSpread } from "./spread.ts";
import { measureStalled } from "./stalled.ts";

/** Traffic as real agents send it. Each starts its own services, on SQLite. */
export const SHAPES: Record<string, () => Promise<Row[]>> = {
  conversations: measureConversations,
  spread: measureSpread,
  growing: measureGrowing,
  history: measureHistory,
  screenshots: measureScreenshots,
  stalled: measureStalled,
  "small-requests": measureSmallRequests,
  freshness: measureFreshness,
  opening: measureOpening,
};
