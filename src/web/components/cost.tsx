import type { ReactNode } from "react";
import { Link } from "react-router";
import { formatCost } from "../../lib/money.ts";
import { formatCount } from "../lib/format.ts";
import type { Slice } from "../lib/slice.ts";

export const Cost = ({ usd }: { usd: number | null }): ReactNode =>
  usd === null ? <span className="absent">{formatCost(usd)}</span> : formatCost(usd);

/** Goes with a sum of costs, which leaves these turns out. */
export function Unpriced({ turns, of }: { turns: number; of: Slice }): ReactNode {
  if (turns === 0) return null;
  const text = `${formatCount(turns)} unpriced`;
  // A list takes one `missing`, so it could not show just these.
  if ((of.query.missing ?? "cost_usd") !== "cost_usd") return <small className="unpriced">{text}</small>;
  return (
    <Link className="unpriced toned tone-unknown" title="Turns without a price" to={of.turns({ missing: "cost_usd" })}>
      {text}
    </Link>
  );
}
