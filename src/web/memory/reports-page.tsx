import type { ReactNode } from "react";
import { AgentPage } from "../components/one-agent.tsx";
import { JudgeCard } from "./judge.tsx";
import { LiftCard } from "./lift.tsx";
import { RankerCard } from "./ranker-card.tsx";

export const ReportsPage = (): ReactNode => (
  <AgentPage title="Reports" lead="Whether what the agent learned helps, and whether its judge can be trusted.">
    {(agent) => (
      <>
        <LiftCard agent={agent} />
        <RankerCard agent={agent} />
        <JudgeCard agent={agent} />
      </>
    )}
  </AgentPage>
);
