import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { DEFAULT_QUEUE_TURNS } from "../../model/review.ts";
import { api } from "../api/client.ts";
import { useMay } from "../api/queries.ts";
import { useSubmit } from "../api/submit.ts";
import type { Slice } from "../lib/slice.ts";
import { withParams } from "../lib/url.ts";
import { Failure } from "./states.tsx";

/** Makes a queue of these turns, and leads to its first. */
export function ReviewButton({ slice: { query } }: { slice: Slice }): ReactNode {
  const navigate = useNavigate();
  const { submit, isPending, error } = useSubmit<void>(async () => {
    const { id } = await api.call("POST /v1/review-queues", { query, body: {} });
    await navigate(withParams(`/review/${id}`, { agent: query.agent }));
  });
  if (!useMay()("POST /v1/review-queues")) return null;
  return (
    <>
      <button
        type="button"
        className="button"
        title={`Make a review queue of the newest ${DEFAULT_QUEUE_TURNS} that have no label`}
        aria-disabled={isPending}
        onClick={() => submit()}
      >
        Review these turns
      </button>
      <Failure error={error} />
    </>
  );
}
