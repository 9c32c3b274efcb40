import type { ReactNode } from "react";
import type { Outcome } from "../../model/outcome.ts";

export type Tone = Outcome | "info" | "neutral";

export const Badge = ({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }): ReactNode => (
  <span className={`badge tone-${tone}`}>{children}</span>
);
