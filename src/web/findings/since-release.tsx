import type { ReactNode } from "react";
import type { SinceRelease as Since } from "../../api/findings.ts";
import { Card } from "../components/layout.tsx";
import { Notice } from "../components/states.tsx";
import { Time } from "../components/text.tsx";
import { ReleaseLink } from "../releases/release-parts.tsx";
import { ComparedTable } from "../slices/comparison.tsx";

const VERDICTS = {
  lower: ["ok", "It fell"],
  higher: ["failed", "It rose"],
  unclear: ["info", "It has not clearly changed"],
} as const;

export function SinceRelease({ since }: { since: Since }): ReactNode {
  const [tone, verdict] = VERDICTS[since.difference.verdict];
  return (
    <Card title="Under the active release" flush>
      <div className="card-body">
        <Notice tone={tone}>
          {since.b.n === 0 ? "No turn has run it" : verdict} since <ReleaseLink id={since.release_id} /> became active,
          on <Time at={since.at} />.
        </Notice>
      </div>
      <ComparedTable
        label="Before and since the release"
        headers={["The week before", "Since"]}
        rows={[{ ...since, measure: "finding_rate", label: "Turns with it" }]}
      />
    </Card>
  );
}
