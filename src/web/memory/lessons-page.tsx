import type { ReactNode } from "react";
import type { LessonView } from "../../api/lessons.ts";
import { LESSON_STATUSES } from "../../model/memory.ts";
import { FOLLOWING, useRoute } from "../api/queries.ts";
import { Filter } from "../components/filters.tsx";
import { Card, CountTabs } from "../components/layout.tsx";
import { PageLink } from "../components/links.tsx";
import { AgentPage } from "../components/one-agent.tsx";
import { Empty, Loaded, Notice } from "../components/states.tsx";
import { type Column, Pager, Table } from "../components/table.tsx";
import { formatCount, plural } from "../lib/format.ts";
import { PROJECT_FLAG } from "../lib/project.ts";
import { useUrlState } from "../lib/url.ts";
import { headlineOf, LessonBadges } from "./lesson-parts.tsx";
import { ReleaseWaiting } from "./release-lessons.tsx";
import { WriteLesson } from "./write-lesson.tsx";

const Count = ({ of, tone }: { of: number; tone?: string }): ReactNode => (
  <span className={of === 0 ? "muted" : tone && `toned tone-${tone}`}>{formatCount(of)}</span>
);

const COLUMNS: Column<LessonView>[] = [
  { header: "Status", cell: (lesson) => <LessonBadges {...lesson} /> },
  {
    header: "Lesson, and when it applies",
    kind: "fill",
    cell: (lesson) => (
      <>
        <PageLink className="row-link cut" to={`/lessons/${lesson.id}`}>
          {headlineOf(lesson)}
        </PageLink>
        <span className="cut muted">{lesson.situation}</span>
      </>
    ),
  },
  { header: "From", cell: ({ source }) => source },
  { header: "Evidence", kind: "number", cell: ({ evidence_count }) => <Count of={evidence_count} /> },
  { header: "Turns", kind: "number", cell: ({ turns }) => <Count of={turns} /> },
  { header: "Helpful", kind: "number", cell: ({ helpful }) => <Count of={helpful} tone="ok" /> },
  { header: "Harmful", kind: "number", cell: ({ harmful }) => <Count of={harmful} tone="failed" /> },
];

function Harm({ agent }: { agent: string }): ReactNode {
  const count = useRoute("GET /v1/agents/:agent/lessons/harmful", { params: { agent } }, FOLLOWING).data?.items.length;
  return count ? (
    <Notice tone="unknown">
      The turns of {plural(count, "served lesson")} go badly far more often than well. Propose a release to retire{" "}
      {count === 1 ? "it" : "them"}.
    </Notice>
  ) : null;
}

function Lessons({ agent }: { agent: string }): ReactNode {
  const { status, kind, cursor } = useUrlState().params;
  const query = { status, kind, cursor };
  const lessons = useRoute("GET /v1/agents/:agent/lessons", { params: { agent }, query }, FOLLOWING);
  const none = (
    <Empty title="No lessons">
      <p>Users' corrections become proposed lessons. An agent is told the approved ones through the memory plugin:</p>
      <code>spanwheel connect openclaw --memory{PROJECT_FLAG}</code>
    </Empty>
  );
  return (
    <Loaded query={lessons}>
      {({ items, next_cursor, totals }) => (
        <>
          <Harm agent={agent} />
          <div className="row tab-bar">
            <CountTabs name="status" label="Statuses" values={LESSON_STATUSES} counts={totals} />
            <Filter
              name="kind"
              label="Kind"
              any="Lessons and skills"
              choices={[
                ["lesson", "Lessons"],
                ["skill", "Skills"],
              ]}
            />
          </div>
          <Card flush>
            <Table label="Lessons" columns={COLUMNS} rows={items} keyOf={({ id }) => id} empty={none} />
          </Card>
          <Pager next={next_cursor} />
        </>
      )}
    </Loaded>
  );
}

export const LessonsPage = (): ReactNode => (
  <AgentPage
    title="Lessons"
    lead="Shared by all of an agent's users, so they are served only as part of an approved release."
    actions={(agent) => (
      <>
        <WriteLesson agent={agent} />
        <ReleaseWaiting agent={agent} />
      </>
    )}
  >
    {(agent) => <Lessons agent={agent} />}
  </AgentPage>
);
