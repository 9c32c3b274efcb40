import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useId, useRef, useState } from "react";
import { type AnswerOf, ApiError, type Arguments, type Client, type Input, type Name } from "../../api/client.ts";
import { api } from "../api/client.ts";
import { Loaded } from "./states.tsx";

/** `api.call`, which also names the version that the form was filled from. */
export type Save = Client["call"];

interface Props<Of extends Name> {
  /** A GET that uses `withVersion`. The route that saves uses `unlessChanged`. */
  route: Of;
  input: Input<Of>;
  children(value: AnswerOf<Of>, save: Save): ReactNode;
}

function Edit<Of extends Name>({ route, input, children, reload }: Props<Of> & { reload(): void }): ReactNode {
  const version = useRef("*");
  async function exchange<To extends Name>(name: To, request?: Input<To>): Promise<AnswerOf<To>> {
    const versioned = { ...request, headers: { "if-match": version.current } };
    const response = await api.send(name, ...([versioned] as Arguments<To>));
    version.current = response.headers.get("etag") ?? version.current;
    return response.json();
  }
  // Read once: the fields keep their first values, so the version must stay that of those.
  const query = useQuery({
    queryKey: [useId()],
    queryFn: () => exchange(route, input),
    staleTime: "static",
    gcTime: 0,
  });
  const [isStale, setStale] = useState(false);
  const save: Save = (name, ...[request]) =>
    exchange(name, request).catch((error: unknown) => {
      if (error instanceof ApiError && error.status === 409) setStale(true);
      throw error;
    });
  return (
    <>
      <Loaded query={query}>{(value) => children(value, save)}</Loaded>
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
export function Editor<Of extends Name>(props: Props<Of>): ReactNode {
  const [attempt, setAttempt] = useState(0);
  const key = JSON.stringify([attempt, props.route, props.input]);
  return <Edit key={key} {...props} reload={() => setAttempt(attempt + 1)} />;
}
