import type { ReactNode } from "react";
import { useRoute } from "../api/queries.ts";
import { Badge } from "../components/badge.tsx";
import { Card } from "../components/layout.tsx";
import { PageLink } from "../components/links.tsx";
import { formatCount } from "../lib/format.ts";
import { headlineOf } from "./lesson-parts.tsx";

function Told({ id }: { id: string }): ReactNode {
  const lesson = useRoute("GET /v1/lessons/:id", { params: { id } }).data;
  const headline = lesson ? headlineOf(lesson) : id;
  return (
    <li>
      <PageLink to={`/lessons/${id}`} title={headline}>
        <span className="cut">{headline}</span>
      </PageLink>
    </li>
  );
}

/** Memories are only counted, since this page needs no more than the right to read. */
export function TurnRecalls({ turn: { id, agent } }: { turn: { id: string; agent: string } }): ReactNode {
  const input = { params: { agent }, query: { trajectory_id: id } };
  const recalls = useRoute("GET /v1/agents/:agent/recalls", input).data?.items ?? [];
  const lessons = new Set(recalls.flatMap(({ lesson_ids }) => lesson_ids));
  const memories = new Set(recalls.flatMap(({ memory_ids }) => memory_ids));
  if (lessons.size + memories.size === 0) return null;
  const isHeldOut = lessons.size > 0 && recalls.every(({ holdout }) => holdout);
  return (
    <Card
      title={isHeldOut ? "It would have been told" : "It was told"}
      actions={isHeldOut && <Badge tone="unknown">held out</Badge>}
      flush
    >
      <ol className="link-list">
        {[...lessons].map((lesson) => (
          <Told key={lesson} id={lesson} />
        ))}
        {memories.size > 0 && (
          <li className="plain muted">
            {formatCount(memories.size)} of its user's memories{isHeldOut && ", which were told all the same"}
          </li>
        )}
      </ol>
    </Card>
  );
}
