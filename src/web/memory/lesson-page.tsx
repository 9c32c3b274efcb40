import type { ReactNode } from "react";
import { useLocation, useNavigate, useParams } from "react-router";
import type { EvidenceLink, LessonDetail } from "../../api/lessons.ts";
import { revealed } from "../../lib/revealed.ts";
import { api } from "../api/client.ts";
import { useRoute } from "../api/queries.ts";
import { ConfirmButton } from "../components/dialog.tsx";
import { Card, Facts, Page } from "../components/layout.tsx";
import { ConversationLink, PageLink, TurnLink } from "../components/links.tsx";
import { Loaded, Notice } from "../components/states.tsx";
import { type Column, Table } from "../components/table.tsx";
import { Id, Quote, Time, TimeBy } from "../components/text.tsx";
import { formatCount, NONE } from "../lib/format.ts";
import { withParams } from "../lib/url.ts";
import { headlineOf, LessonBadges } from "./lesson-parts.tsx";
import { ReleaseChange } from "./release-lessons.tsx";
import { WriteLesson } from "./write-lesson.tsx";

const SIGNS: Record<EvidenceLink["type"], string> = {
  correction: "A correction",
  low_score: "A low score",
  failure: "A failure",
};

const EVIDENCE: Column<EvidenceLink>[] = [
  { header: "What", cell: ({ type }) => SIGNS[type] },
  { header: "Part", cell: ({ is_source }) => (is_source ? "it was written from this" : "supports it") },
  {
    header: "Turn",
    kind: "fill",
    cell: ({ trajectory_id, conversation_id }) =>
      trajectory_id ? (
        <>
          <TurnLink id={trajectory_id}>The turn</TurnLink>
          {conversation_id && (
            <>
              {" "}
              in <ConversationLink id={conversation_id} />
            </>
          )}
        </>
      ) : (
        <span className="absent">not recorded</span>
      ),
  },
  { header: "When", kind: "number", cell: ({ at }) => <Time at={at} /> },
];

const COUNTS: Column<LessonDetail["by_agent"][number]>[] = [
  { header: "Agent", kind: "fill", cell: ({ agent }) => agent },
  { header: "Turns", kind: "number", cell: ({ turns }) => formatCount(turns) },
  { header: "Helpful", kind: "number", cell: ({ helpful }) => formatCount(helpful) },
  { header: "Harmful", kind: "number", cell: ({ harmful }) => formatCount(harmful) },
  { header: "Without a reward", kind: "number", cell: (row) => formatCount(row.turns - row.helpful - row.harmful) },
];

function Actions({ lesson, list }: { lesson: LessonDetail; list: string }): ReactNode {
  const { id, agent, status } = lesson;
  const navigate = useNavigate();
  const input = { params: { id } };
  const erase = (): Promise<void> =>
    api.call("DELETE /v1/lessons/:id", input).then(() => navigate(list, { replace: true }));
  return (
    <>
      {status !== "served" && (
        <ConfirmButton
          calls="DELETE /v1/lessons/:id"
          label="Erase"
          title="Erase this lesson"
          className=""
          action={erase}
        >
          Its text and counts go for good. The same lesson may be proposed again; dismissing it prevents that.
        </ConfirmButton>
      )}
      {status === "proposed" && (
        <ConfirmButton
          calls="POST /v1/lessons/:id/dismiss"
          label="Dismiss"
          title="Dismiss this lesson"
          className=""
          action={() => api.call("POST /v1/lessons/:id/dismiss", input)}
        >
          It is turned down, and so are its repeats. You can restore it.
        </ConfirmButton>
      )}
      {(status === "proposed" || status === "served") && <WriteLesson agent={agent} replaces={lesson} />}
      {status === "proposed" && <ReleaseChange label="Put it in a release" agent={agent} add={[lesson]} />}
      {status === "served" && <ReleaseChange label="Retire it" agent={agent} retire={[lesson]} />}
      {status !== "proposed" && status !== "served" && (
        <ConfirmButton
          calls="POST /v1/lessons/:id/restore"
          label="Restore"
          title="Restore this lesson"
          className=""
          danger={false}
          action={() => api.call("POST /v1/lessons/:id/restore", input)}
        >
          It is proposed again, and is served once a release that holds it is approved.
        </ConfirmButton>
      )}
    </>
  );
}

function Lesson({ lesson }: { lesson: LessonDetail }): ReactNode {
  const { id, situation, content, evidence, evidence_count, by_agent, replaced_by } = lesson;
  const newest = evidence_count > evidence.length && `The newest ${evidence.length} of ${formatCount(evidence_count)}.`;
  return (
    <div className="with-aside">
      <div className="stack">
        {useLocation().state?.isMerged && (
          <Notice>This lesson already says nearly the same, so yours was merged into it.</Notice>
        )}
        <Card title="What the agent is told">
          <Quote name="When it applies">{situation ? revealed(situation) : NONE}</Quote>
          <Quote name="What to do">{revealed(content)}</Quote>
        </Card>
        <Card title="Turns that were told it" actions={<small>Helpful is a reward of 0.5 or more.</small>} flush>
          <Table
            label="Counts"
            columns={COUNTS}
            rows={by_agent}
            keyOf={({ agent }) => agent}
            empty={<p className="card-body muted">None yet.</p>}
          />
        </Card>
        <Card title="Evidence" actions={<small>{newest}</small>} flush>
          <Table
            label="Evidence"
            columns={EVIDENCE}
            rows={evidence}
            keyOf={(link) => link.id}
            empty={<p className="card-body muted">No turn is linked to it.</p>}
          />
        </Card>
      </div>
      <Card title={`This ${lesson.kind}`}>
        <Facts
          of={{
            Id: <Id value={id} name="id" />,
            From: lesson.source,
            Proposed: <TimeBy at={lesson.created_at} by={lesson.created_by} />,
            Reworded: replaced_by && <PageLink to={`/lessons/${replaced_by}`}>Its successor</PageLink>,
          }}
        />
      </Card>
    </div>
  );
}

export function LessonPage(): ReactNode {
  const query = useRoute("GET /v1/lessons/:id", { params: { id: useParams().id ?? "" } });
  const lesson = query.data;
  const list = withParams("/lessons", { agent: lesson?.agent });
  return (
    <Page
      title={lesson ? headlineOf(lesson) : "Lesson"}
      parent={{ label: "Lessons", to: list }}
      lead={
        lesson && (
          <div className="row">
            <LessonBadges {...lesson} /> for {lesson.agent}
          </div>
        )
      }
      actions={lesson && <Actions key={lesson.id} lesson={lesson} list={list} />}
    >
      <Loaded query={query}>{(data) => <Lesson lesson={data} />}</Loaded>
    </Page>
  );
}
