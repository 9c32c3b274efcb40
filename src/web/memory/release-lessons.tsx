import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import type { LessonView } from "../../api/lessons.ts";
import { truncate } from "../../lib/text.ts";
import { api } from "../api/client.ts";
import { useRoute } from "../api/queries.ts";
import { DialogButton, DialogForm } from "../components/dialog.tsx";
import { Checkbox, type Values } from "../components/form.tsx";
import { Loaded } from "../components/states.tsx";
import { plural } from "../lib/format.ts";
import { withParams } from "../lib/url.ts";
import { headlineOf } from "./lesson-parts.tsx";

const MOST_OFFERED = 100;
const LABEL_LENGTH = 140;

interface Change {
  agent: string;
  add?: LessonView[];
  retire?: LessonView[];
}

const Picks = ({ legend, name, of }: { legend: string; name: string; of: LessonView[] }): ReactNode =>
  of.length > 0 && (
    <fieldset className="picks">
      <legend>{legend}</legend>
      {of.map((lesson) => (
        <Checkbox
          key={lesson.id}
          name={name}
          value={lesson.id}
          label={truncate(headlineOf(lesson), LABEL_LENGTH)}
          hint={truncate(lesson.situation ?? "", LABEL_LENGTH)}
          defaultChecked
        />
      ))}
    </fieldset>
  );

function ChangeForm({ agent, add = [], retire = [] }: Change): ReactNode {
  const navigate = useNavigate();
  async function propose({ all }: Values): Promise<void> {
    const lessons = { add: all("add"), retire: all("retire") };
    const parts = Object.entries(lessons).flatMap(([verb, { length }]) =>
      length > 0 ? `${verb} ${plural(length, "lesson")}` : [],
    );
    if (parts.length === 0) throw new Error("there is no lesson to add or retire");
    const body = { lessons, note: `To ${parts.join(" and ")}` };
    const { id } = await api.call("POST /v1/agents/:agent/releases", { params: { agent }, body });
    await navigate(withParams(`/releases/${id}`, { agent }));
  }
  return (
    <DialogForm submit="Make the candidate" action={propose}>
      <p>The candidate keeps the active prompt and model. Nothing changes until it is approved.</p>
      <Picks legend="Add" name="add" of={add} />
      {add.length === MOST_OFFERED && <small>These are the newest {MOST_OFFERED}.</small>}
      <Picks legend="Retire" name="retire" of={retire} />
    </DialogForm>
  );
}

function Waiting({ agent }: { agent: string }): ReactNode {
  const query = { status: "proposed", limit: MOST_OFFERED };
  const proposed = useRoute("GET /v1/agents/:agent/lessons", { params: { agent }, query });
  const harmful = useRoute("GET /v1/agents/:agent/lessons/harmful", { params: { agent } });
  return (
    <Loaded query={proposed}>
      {(add) => (
        <Loaded query={harmful}>
          {(retire) => <ChangeForm agent={agent} add={add.items} retire={retire.items} />}
        </Loaded>
      )}
    </Loaded>
  );
}

/** Offers the lessons that are proposed, and those that do harm. */
export const ReleaseWaiting = ({ agent }: { agent: string }): ReactNode => (
  <DialogButton
    calls="POST /v1/agents/:agent/releases"
    label="Propose a release"
    title="Propose a release of lessons"
    className="primary"
  >
    <Waiting agent={agent} />
  </DialogButton>
);

export const ReleaseChange = ({ label, ...change }: Change & { label: string }): ReactNode => (
  <DialogButton calls="POST /v1/agents/:agent/releases" label={label} className={change.add ? "primary" : ""}>
    <ChangeForm {...change} />
  </DialogButton>
);
