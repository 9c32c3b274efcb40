import type { ReactNode } from "react";
import { useParams } from "react-router";
import { describeConcern, describeWithdrawn, NEEDS_SECOND_PERSON } from "../../api/release-text.ts";
import type { ReleaseView } from "../../api/releases.ts";
import { useReleases, useRoute, useSession } from "../api/queries.ts";
import { OperatorOnly } from "../components/access.tsx";
import { Card, Facts, Page, TITLE_LENGTH } from "../components/layout.tsx";
import { Loaded, Notice } from "../components/states.tsx";
import { Id, TimeBy } from "../components/text.tsx";
import { fullSentence } from "../lib/format.ts";
import { useUrlState, withParams } from "../lib/url.ts";
import { Approve, Reject, RollBack } from "./decisions.tsx";
import { ReleaseDiff } from "./release-diff.tsx";
import { InProduction, type Measuring, ReleaseEvidence } from "./release-evidence.tsx";
import { ReleaseLink, StatusBadge } from "./release-parts.tsx";

interface Standing {
  release: ReleaseView;
  active: ReleaseView | null;
  replaced: ReleaseView | null;
}

/** All from one answer of the service, so that the generation sent with a decision is that of the diff on the page. */
function standingOf(id: string, all: ReleaseView[] = []): Standing | undefined {
  const release = all.find((other) => other.id === id);
  return (
    release && {
      release,
      active: all.find(({ status }) => status === "active") ?? null,
      replaced: all.find((other) => other.id === release.replaced_id) ?? null,
    }
  );
}

function Actions({
  release,
  active,
  replaced,
  isBlocked,
  isBarred,
}: Standing & { isBlocked: boolean; isBarred: boolean }): ReactNode {
  const { status, agent, generation } = release;
  const move = { agent, generation, from: active };
  if (status === "rejected") return null;
  return (
    <OperatorOnly to={status === "candidate" ? "approve or reject it" : "roll back"}>
      {status === "active" && <RollBack label="Roll back" {...move} to={replaced} />}
      {status === "superseded" && !(isBarred && active?.replaced_id !== release.id) && (
        <RollBack label="Return to this release" {...move} to={release} />
      )}
      {status === "candidate" && <Reject release={release} />}
      {status === "candidate" && release.verdict?.verdict !== "regressed" && !isBlocked && !isBarred && (
        <Approve release={release} active={active} />
      )}
    </OperatorOnly>
  );
}

function History({ release: { decision, ...release } }: { release: ReleaseView }): ReactNode {
  return (
    <Card title="This release">
      <Facts
        of={{
          Id: <Id value={release.id} name="id" />,
          Digest: <Id value={release.digest} name="digest" />,
          Note: release.note !== null && release.note.length > TITLE_LENGTH && release.note,
          Proposed: <TimeBy at={release.created_at} by={release.created_by} />,
          [release.status === "rejected" ? "Rejected" : "Approved"]: decision && (
            <TimeBy at={decision.at} by={decision.by} />
          ),
          Reason: decision?.reason,
          Although:
            decision?.acknowledged.map((concern) => describeConcern(concern, release.verdict)).join("; ") || null,
          Replaced: release.replaced_id && <ReleaseLink id={release.replaced_id} />,
        }}
      />
    </Card>
  );
}

function Release({ release, active, replaced, Measure }: Standing & Measuring): ReactNode {
  const isActive = release.status === "active";
  const other = isActive ? replaced : active;
  const against = other ? (isActive ? "the release it replaced" : "the active release") : "the agent without a release";
  return (
    <div className="with-aside">
      <div className="stack">
        <Card title={`Changes against ${against}`} actions={other && <ReleaseLink id={other.id} />}>
          <ReleaseDiff agent={release.agent} from={other} to={release} />
        </Card>
        {isActive && <InProduction release={release} />}
        <ReleaseEvidence release={release} Measure={Measure} />
      </div>
      <History release={release} />
    </div>
  );
}

export function ReleasePage({ Measure }: Measuring): ReactNode {
  const [{ id = "" }, { agent }] = [useParams(), useUrlState().params];
  const operator = useSession().data?.operator ?? "";
  const found = useRoute("GET /v1/releases/:id", { params: { id } });
  const all = useReleases(found.data?.agent);
  const standing = standingOf(id, all.data?.items);
  const release = standing?.release;
  const isBarred = Boolean(found.data?.barred?.includes(operator));
  const withdrawn = found.data?.status === "candidate" ? found.data.lessons.withdrawn : [];
  return (
    <Page
      title={release?.note ?? id}
      parent={{ label: "Releases", to: withParams("/releases", { agent }) }}
      lead={
        release && (
          <div className="row">
            <StatusBadge status={release.status} /> for {release.agent}
          </div>
        )
      }
      actions={standing && <Actions {...standing} isBlocked={withdrawn.length > 0} isBarred={isBarred} />}
    >
      {withdrawn.length > 0 && <Notice tone="failed">{fullSentence(describeWithdrawn(withdrawn))}</Notice>}
      {isBarred && release?.status === "candidate" && <Notice>{fullSentence(NEEDS_SECOND_PERSON)}</Notice>}
      <Loaded query={found}>
        {() => <Loaded query={all}>{() => standing && <Release {...standing} Measure={Measure} />}</Loaded>}
      </Loaded>
    </Page>
  );
}
