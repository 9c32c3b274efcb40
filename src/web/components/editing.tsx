import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useId, useRef, useState } from "react";
import { ApiError } from "../../api/client.ts";
import { changing, request } from "../api/client.ts";
import { Loaded } from "./states.tsx";

/** PUTs a body, by default to the path that was read. */
export type Save = <Answer>(body: object, path?: string) => Promise<Answer>;

interface Props<T> {
  /** Its GET uses `withVersion`, and the PUT `unlessChanged`. */
  path: string;
  children(value: T, save: Save): ReactNode;
}

function Edit<T>({ path, children, reload }: Props<T> & { reload(): void }): ReactNode {
  // Read once: the fields keep their first values, so the version must stay that of those.
  const query = useQuery({
    queryKey: [useId(), path],
    queryFn: () => request<T>(path),
    staleTime: "static",
    gcTime: 0,
  });
  const savedVersion = useRef<string>(null);
  const [isStale, setStale] = useState(false);
  async function save<Answer>(body: object, target = path): Promise<Answer> {
    try {
      const answer = await request<Answer>(target, changing("PUT", body, savedVersion.current ?? query.data?.version));
      savedVersion.current = answer.version ?? savedVersion.current;
      return answer.value;
    } catch (error) {
      if (error instanceof ApiError && error.status === 409) setStale(true);
      throw error;
    }
  }
  return (
    <>
      <Loaded query={query}>{({ value }) => children(value, save)}</Loaded>
      {isStale && (
        <div className="row form-actions">
          <button type="button" className="button" onClick={reload}>
            Start again from what is saved
          </button>
        </div>
      )}
    </>
  );
}

/** Around a form that replaces something stored. Saving is refused if someone else has changed that meanwhile. */
export function Editing<T>(props: Props<T>): ReactNode {
  const [attempt, setAttempt] = useState(0);
  return <Edit key={`${attempt} ${props.path}`} {...props} reload={() => setAttempt(attempt + 1)} />;
}
