import type { ReactNode } from "react";
import type { PromptVersion } from "../../api/prompts.ts";
import { PromptLink } from "../components/links.tsx";
import { type Column, Table } from "../components/table.tsx";
import { Time } from "../components/text.tsx";
import { shortHash } from "../lib/format.ts";
import type { Slice } from "../lib/slice.ts";
import { figureColumns } from "../slices/figure-columns.tsx";

export function VersionTable({ versions, slice }: { versions: PromptVersion[]; slice: Slice }): ReactNode {
  const columns: Column<PromptVersion>[] = [
    {
      header: "Version",
      kind: "fill",
      cell: ({ prompt_hash, agent }) => (
        <>
          <PromptLink className="row-link mono cut" id={prompt_hash} agent={agent}>
            {shortHash(prompt_hash)}
          </PromptLink>
          <small className="cut">{agent}</small>
        </>
      ),
    },
    { header: "First turn", cell: ({ first_at }) => <Time at={first_at} /> },
    { header: "Last turn", cell: ({ last_at }) => <Time at={last_at} /> },
    ...figureColumns<PromptVersion>(
      ({ agent, prompt_hash }) => slice.narrowed({ agent, prompt_hash }),
      ["turns", "cost_usd", "failed", "turns_with_findings", "failed_tool_calls", "mean_reward", "p50_ms"],
    ),
  ];
  return (
    <Table
      label="Prompt versions"
      columns={columns}
      rows={versions}
      keyOf={({ agent, prompt_hash }) => JSON.stringify([agent, prompt_hash])}
    />
  );
}
