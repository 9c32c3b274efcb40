import type { ReactNode } from "react";
import type { LessonDifference, ServedLesson } from "../../api/lessons.ts";
import type { ReleaseView } from "../../api/releases.ts";
import { revealed } from "../../lib/revealed.ts";
import { useRoute } from "../api/queries.ts";
import { InBatches } from "../components/batches.tsx";
import { PageLink } from "../components/links.tsx";
import { Loaded } from "../components/states.tsx";
import { formatCount, plural } from "../lib/format.ts";
import { RankerDetail } from "../memory/ranker-detail.tsx";
import { ContentDiff } from "./content-diff.tsx";

interface Props {
  agent: string;
  /** Null is the agent without a release. */
  from: ReleaseView | null;
  to: ReleaseView | null;
}

function Changed({ lesson, as: Line, how }: { lesson: ServedLesson; as: "ins" | "del"; how?: string }): ReactNode {
  const { id, name, situation, content } = lesson;
  return (
    <Line>
      <PageLink className="quiet heading" to={`/lessons/${id}`}>
        {name ? `Skill ${name}` : "Lesson"}
        {how && ` (since ${how})`}
        {situation && `, for: ${revealed(situation)}`}
      </PageLink>
      {revealed(content)}
    </Line>
  );
}

function Lessons({ total, added, removed, erased, withdrawn }: LessonDifference): ReactNode {
  const fates = new Map(withdrawn.map(({ id, how }) => [id, how]));
  const changes = [
    ...removed.map((lesson) => ({ lesson, as: "del" }) as const),
    ...added.map((lesson) => ({ lesson, as: "ins", how: fates.get(lesson.id) }) as const),
  ];
  const counts = {
    added: added.length,
    retired: removed.length,
    erased: erased.length,
    unchanged: total - added.length,
  };
  const summary = Object.entries(counts).flatMap(([how, count]) => (count > 0 ? `${formatCount(count)} ${how}` : []));
  if (summary.length === 0) return null;
  return (
    <div className="captured">
      <span className="label">Lessons: {summary.join(", ")}</span>
      {erased.length > 0 && (
        <p className="absent">
          {plural(erased.length, "lesson")} {erased.length === 1 ? "was" : "were"} erased. The text is gone, and no
          release serves it.
        </p>
      )}
      {changes.length > 0 && (
        <InBatches items={changes} size={100}>
          {(shown) => (
            <div className="diff spaced">
              {shown.map((change) => (
                <Changed key={change.lesson.id} {...change} />
              ))}
            </div>
          )}
        </InBatches>
      )}
    </div>
  );
}

function Ranker({ ranker, ended_ranker, keeps_ranker }: LessonDifference): ReactNode {
  if (!ranker && !ended_ranker) return null;
  const changes = [
    ended_ranker && `${ended_ranker} ends`,
    ranker && `${ranker.id} ${keeps_ranker ? "is unchanged" : "starts"}`,
  ];
  return (
    <div className="captured">
      <span className="label">Ranker: {changes.filter(Boolean).join(", ")}</span>
      {!ranker && <p className="absent">Text search alone decides what is recalled.</p>}
      {ranker && !keeps_ranker && <RankerDetail {...ranker} />}
    </div>
  );
}

/** A release names its lessons by a digest, and whoever decides must read their text. */
export function ReleaseDiff({ agent, from, to }: Props): ReactNode {
  const hasLessons = Boolean(from?.lessons_digest || to?.lessons_digest);
  const lessons = useRoute(
    "GET /v1/agents/:agent/lessons/changes",
    { params: { agent }, query: { from: from?.id, to: to?.id } },
    { enabled: hasLessons },
  );
  return (
    <>
      <ContentDiff agent={agent} from={from} to={to} />
      {hasLessons && (
        <Loaded query={lessons}>
          {(difference) => (
            <>
              <Lessons {...difference} />
              <Ranker {...difference} />
            </>
          )}
        </Loaded>
      )}
    </>
  );
}
