import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { describeNoRanker } from "../../api/ranker-text.ts";
import type { RankerView } from "../../api/rankers.ts";
import { api } from "../api/client.ts";
import { useRoute } from "../api/queries.ts";
import { Badge } from "../components/badge.tsx";
import { Done, FormButton } from "../components/dialog.tsx";
import { Card } from "../components/layout.tsx";
import { AgentLink } from "../components/links.tsx";
import { Empty, Loaded } from "../components/states.tsx";
import { withParams } from "../lib/url.ts";
import { RankerDetail } from "./ranker-detail.tsx";

function Train({ agent }: { agent: string }): ReactNode {
  async function train(): Promise<ReactNode> {
    const training = await api.call("POST /v1/agents/:agent/rankers", { params: { agent }, body: {} });
    return (
      !training.ranker && (
        <Done>
          <p>{describeNoRanker(training)}</p>
        </Done>
      )
    );
  }
  return (
    <FormButton
      calls="POST /v1/agents/:agent/rankers"
      label="Train a ranker"
      className="small"
      submit="Train"
      action={train}
    >
      <p>It learns from the older turns, and is compared with text search on the newest. Recall does not change.</p>
    </FormButton>
  );
}

function Shown(ranker: RankerView): ReactNode {
  const { id, agent, served } = ranker;
  const navigate = useNavigate();
  async function propose(): Promise<void> {
    const body = { lessons: { ranker: served ? null : id }, note: served ? "To end the ranker" : "To use a ranker" };
    const release = await api.call("POST /v1/agents/:agent/releases", { params: { agent }, body });
    await navigate(withParams(`/releases/${release.id}`, { agent }));
  }
  return (
    <>
      <div className="row">
        <h3>{id}</h3>
        <span className="grow">
          <Badge tone={served ? "ok" : "neutral"}>{served ? "served" : "not served"}</Badge>
        </span>
        <FormButton
          calls="POST /v1/agents/:agent/releases"
          label={served ? "Propose to end it" : "Propose to use it"}
          className="small"
          submit="Make the candidate"
          action={propose}
        >
          <p>The candidate keeps the active prompt, model and lessons. Nothing changes until it is approved.</p>
        </FormButton>
      </div>
      <RankerDetail {...ranker} />
    </>
  );
}

/** Shows the newest ranker, and the one that is served. */
export function RankerCard({ agent }: { agent: string }): ReactNode {
  const rankers = useRoute("GET /v1/agents/:agent/rankers", { params: { agent } });
  const none = (
    <Empty title="Text search decides what is recalled">
      <p>
        A ranker learns where it is wrong, and learns most if you{" "}
        <AgentLink agent={agent} to="/settings/memory">
          let recall explore
        </AgentLink>
        .
      </p>
    </Empty>
  );
  return (
    <Card title="Learned recall" actions={<Train agent={agent} />}>
      <Loaded query={rankers}>
        {({ items }) =>
          items.length === 0
            ? none
            : items.filter(({ served }, at) => served || at === 0).map((one) => <Shown key={one.id} {...one} />)
        }
      </Loaded>
    </Card>
  );
}
