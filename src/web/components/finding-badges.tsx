import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { TurnFinding } from "../../api/turns.ts";
import { FINDINGS, type FindingType } from "../../model/findings.ts";
import { Badge, type Tone } from "./badge.tsx";
import { AgentLink } from "./links.tsx";

export const toneOfFinding = (type: FindingType): Tone => (FINDINGS[type].weight > 1 ? "failed" : "unknown");

/** What was found in one turn. Each leads to the finding. */
export const FindingBadges = ({ agent, findings }: { agent: string; findings: TurnFinding[] }): ReactNode =>
  findings.map(({ id, type, title }) => (
    <AgentLink key={id} className="finding-badge" title={title} agent={agent} to={`/findings/${id}`}>
      <Badge tone={toneOfFinding(type)}>
        <TriangleAlert /> <span className="cut">{title}</span>
      </Badge>
    </AgentLink>
  ));
