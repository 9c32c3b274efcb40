import { type ReactNode, useEffect, useState } from "react";
import type { AlertEvent, WebhookView } from "../../api/alerts.ts";
import type { BodyOf } from "../../api/client.ts";
import { api } from "../api/client.ts";
import { useRoute } from "../api/queries.ts";
import { useSubmit } from "../api/submit.ts";
import { Editor, type Save } from "../components/editor.tsx";
import { Checkboxes, Form, Input, NumberInput, type Values } from "../components/form.tsx";
import { Card } from "../components/layout.tsx";
import { Failure, Notice } from "../components/states.tsx";
import { Code, Time } from "../components/text.tsx";
import { Thresholds } from "./thresholds.tsx";

const EVENTS: Record<AlertEvent, string> = {
  recorder_silent: "An agent has gone silent",
  tool_failures: "A tool's failures have jumped",
  candidate_waiting: "A candidate is waiting for a decision",
  cycle_finished: "A cycle of the improvement loop has finished",
  rollback_recommended: "Outcomes fell after a release went live",
  new_finding: "An agent has a finding that it did not have in the last week",
};

const settingsOf = ({ text, all, number }: Values): BodyOf<"PUT /v1/webhook"> => ({
  url: text("url") ?? null,
  events: all("events") as AlertEvent[],
  silent_after_minutes: number("silent_after_minutes") ?? undefined,
});

interface Props extends WebhookView {
  save: Save;
  /** The address in the field, or undefined while nothing has been typed. */
  onTyped(url: string | undefined): void;
}

function Settings({ url, events, silent_after_minutes, save, onTyped }: Props): ReactNode {
  useEffect(() => () => onTyped(undefined), [onTyped]);
  return (
    <Card title="Webhook">
      <Form
        submit="Save"
        action={(values) => save("PUT /v1/webhook", { body: settingsOf(values) })}
        success="Saved."
        onChange={({ text }) => onTyped(text("url") ?? "")}
      >
        <Input
          label="URL"
          name="url"
          type="url"
          defaultValue={url ?? ""}
          hint="It gets JSON that suits Slack-style incoming webhooks. Blank switches it off."
        />
        <Checkboxes legend="Send a message when" name="events" choices={Object.entries(EVENTS)} checked={events} />
        <NumberInput
          label="Minutes without a turn that count as silence"
          name="silent_after_minutes"
          min={1}
          required
          defaultValue={silent_after_minutes}
        />
      </Form>
    </Card>
  );
}

function Deliveries({ url, secret, last_delivery: last }: WebhookView): ReactNode {
  const test = useSubmit<void>(() => api.call("POST /v1/webhook/test"));
  const button = (
    <button type="button" className="button small" disabled={test.isPending} onClick={() => test.submit()}>
      Send a test
    </button>
  );
  return (
    <Card title="Deliveries" actions={button}>
      <p className="as-typed">
        They go to <code>{url}</code>
      </p>
      <Failure error={test.error} />
      {last ? (
        <Notice tone={last.ok ? "ok" : "failed"}>
          The last one ({last.event}, <Time at={last.at} />) {last.ok ? "arrived" : "failed"}: {last.detail}
        </Notice>
      ) : (
        <p className="muted">Nothing has been sent there yet.</p>
      )}
      <details>
        <summary>The secret behind x-spanwheel-signature</summary>
        <Code value={secret} name="secret" />
      </details>
    </Card>
  );
}

export function Webhook(): ReactNode {
  const saved = useRoute("GET /v1/webhook", {}).data;
  const [typed, setTyped] = useState<string>();
  const isUnsaved = saved && typed !== undefined && typed !== (saved.url ?? "");
  return (
    <div className="narrow stack">
      <Editor route="GET /v1/webhook" input={{}}>
        {(webhook, save) => <Settings {...webhook} save={save} onTyped={setTyped} />}
      </Editor>
      {isUnsaved ? (
        <Notice tone="unknown">This address is not saved yet. Save it to use it, or to send a test.</Notice>
      ) : (
        saved?.url && <Deliveries {...saved} />
      )}
      {saved && <Thresholds isSent={saved.url !== null} />}
    </div>
  );
}
