import type { ReactNode } from "react";
import { describeComparison, describeGain, describeRule } from "../../api/ranker-text.ts";
import type { RankerComparison, RankerRule, RankerView } from "../../api/rankers.ts";
import { useRoute } from "../api/queries.ts";
import { Loaded, Notice } from "../components/states.tsx";
import { type Column, Table } from "../components/table.tsx";
import { formatCount, plural } from "../lib/format.ts";

const TONES = {
  better: "ok",
  worse: "failed",
  inconclusive: "unknown",
  too_little_data: "unknown",
} as const satisfies Record<RankerComparison["verdict"], string>;

/** All its rules, and how it does on later turns. */
export function RankerDetail({ id, turns, rules, titles }: RankerView): ReactNode {
  const comparison = useRoute("GET /v1/rankers/:id/comparison", { params: { id } });
  const columns: Column<RankerRule>[] = [
    { header: "Rule", kind: "prose", cell: (rule) => describeRule(rule, titles) },
    { header: "Gain in training (99%)", kind: "number", cell: ({ gain }) => describeGain(gain) },
    { header: "Conversations", kind: "number", cell: ({ conversations }) => formatCount(conversations) },
  ];
  return (
    <div className="stack">
      <Loaded query={comparison}>
        {(found) => <Notice tone={TONES[found.verdict]}>{describeComparison(found)}</Notice>}
      </Loaded>
      <Table label="The ranker's rules" columns={columns} rows={rules} keyOf={(rule) => describeRule(rule, {})} />
      <p className="muted">It was trained on {plural(turns, "turn")}. Where no rule applies, text search decides.</p>
    </div>
  );
}
