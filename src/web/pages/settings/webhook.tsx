import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { AlertEvent } from "../../../alerts/alert.ts";
import type { WebhookView } from "../../../alerts/webhook.ts";
import { send } from "../../api/client.ts";
import { UNCACHED, useApi } from "../../api/queries.ts";
import { Checkbox, Form, Input, type Values } from "../../components/form.tsx";
import { Card } from "../../components/layout.tsx";
import { Failure, Loaded, Notice } from "../../components/states.tsx";
import { Code, Time } from "../../components/text.tsx";

const EVENTS: Record<AlertEvent, string> = {
  recorder_silent: "An agent has gone silent",
  tool_failures: "A tool's failures have jumped",
  candidate_waiting: "A candidate is waiting for a decision",
  cycle_finished: "A cycle of the improvement loop has finished",
  rollback_recommended: "Outcomes fell after a release went live",
};

const save = ({ text, all }: Values): Promise<unknown> =>
  send("PUT", "/v1/webhook", {
    url: text("url") ?? null,
    events: all("events"),
    silent_after_minutes: Number(text("minutes")),
  });

const Settings = ({ url, events, silent_after_minutes }: WebhookView): ReactNode => (
  <Card title="Webhook">
    <Form submit="Save" action={save} success="Saved.">
      <Input
        label="URL"
        name="url"
        type="url"
        defaultValue={url ?? ""}
        hint="It gets JSON that suits Slack-style incoming webhooks. Blank switches it off."
      />
      <fieldset>
        <legend>Send a message when</legend>
        {Object.entries(EVENTS).map(([event, label]) => (
          <Checkbox
            key={event}
            name="events"
            value={event}
            label={label}
            defaultChecked={events.includes(event as AlertEvent)}
          />
        ))}
      </fieldset>
      <Input
        label="Minutes without a turn that count as silence"
        name="minutes"
        type="number"
        min={1}
        required
        defaultValue={silent_after_minutes}
      />
    </Form>
  </Card>
);

function Deliveries({ secret, last_delivery: last }: WebhookView): ReactNode {
  const test = useMutation({ mutationFn: () => send("POST", "/v1/webhook/test") });
  const button = (
    <button type="button" className="button small" disabled={test.isPending} onClick={() => test.mutate()}>
      Send a test
    </button>
  );
  return (
    <Card title="Deliveries" actions={button}>
      <Failure error={test.error} />
      {last ? (
        <Notice tone={last.ok ? "ok" : "failed"}>
          The last one ({last.event}, <Time at={last.at} />) {last.ok ? "arrived" : "failed"}: {last.detail}
        </Notice>
      ) : (
        <p className="muted">Nothing has been sent yet.</p>
      )}
      <details>
        <summary>The secret behind x-spanwheel-signature</summary>
        <Code value={secret} name="secret" />
      </details>
    </Card>
  );
}

export const Webhook = (): ReactNode => (
  <Loaded query={useApi<WebhookView>("/v1/webhook", {}, UNCACHED)}>
    {(webhook) => (
      <div className="narrow stack">
        <Settings {...webhook} />
        {webhook.url && <Deliveries {...webhook} />}
      </div>
    )}
  </Loaded>
);
