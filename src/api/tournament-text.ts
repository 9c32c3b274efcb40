// What the commands and the pages share about tournaments.
import type { ReleaseView } from "./releases.ts";
import type { Standing, Tournament } from "./tournaments.ts";

export const MAX_CONTENDERS = 20;

/** The open candidates that could be approved and would change something, oldest first. */
export function contendersAmong(releases: ReleaseView[]): ReleaseView[] {
  const active = releases.find(({ status }) => status === "active");
  return releases
    .filter(
      ({ status, verdict, digest }) =>
        status === "candidate" && verdict?.verdict !== "regressed" && digest !== active?.digest,
    )
    .toReversed();
}

const signed = new Intl.NumberFormat("en-US", { signDisplay: "exceptZero", maximumFractionDigits: 0 });

export const formatRating = (rating: number): string => signed.format(rating);

export function describeFate({ id, dropped }: Standing, { winner }: Tournament): string {
  if (id === null) return "baseline";
  return id === winner ? "winner" : dropped ? `out: ${dropped}` : "";
}
