import type { ReactNode } from "react";
import type { HistoryMessage } from "../../api/messages.ts";
import { Latest } from "../components/batches.tsx";
import { Group, TextArea } from "../components/form.tsx";
import { historyOf, type PastCall, type PastMessage, pastOf } from "../lib/history.ts";
import { keyed } from "../lib/keyed.ts";
import { useRows } from "../lib/rows.ts";
import { SPEAKERS } from "./history.tsx";
import { AddButton, CallFields, Part } from "./part-fields.tsx";

const ADDITIONS: Record<string, PastMessage> = {
  "Add a user's message": { role: "user", text: "", calls: [] },
  "Add an answer": { role: "assistant", text: "", calls: [] },
  "Add a tool's result": { role: "assistant", text: "", calls: [{ name: "", arguments: "{}", result: "" }] },
};

const asText = (past: PastMessage[]): string => JSON.stringify(historyOf(past));

/** The field's value while nobody has touched it. */
export const historyText = (history: HistoryMessage[] = []): string => asText(pastOf(history));

interface MessageProps {
  path: string;
  message: PastMessage;
  isNew: boolean;
  onChange(changes: Partial<PastMessage>): void;
}

function MessageFields({ path, message: { role, text, calls }, isNew, onChange }: MessageProps): ReactNode {
  const changeCall = (place: number, changes: Partial<PastCall>): void =>
    onChange({ calls: calls.map((call, at) => (at === place ? { ...call, ...changes } : call)) });
  return (
    <>
      <TextArea
        label={SPEAKERS[role]}
        name={`${path}.content`}
        className="growing"
        rows={1}
        required={calls.length === 0}
        autoFocus={isNew && calls.length === 0}
        value={text}
        onChange={({ target }) => onChange({ text: target.value })}
      />
      {keyed(calls).map(({ key, ...call }) => (
        <div key={key} className="stack">
          <CallFields
            path={`${path}.${key}`}
            call={call}
            autoFocus={isNew}
            onChange={(changes) => changeCall(key, changes)}
          />
          <TextArea
            label="Result"
            className="mono growing"
            spellCheck={false}
            value={call.result}
            onChange={({ target }) => changeCall(key, { result: target.value })}
          />
        </div>
      ))}
    </>
  );
}

export function HistoryField({ of = [] }: { of: HistoryMessage[] | undefined }): ReactNode {
  const { rows, add, change, remove, isNew } = useRows(pastOf(of));
  return (
    <Group legend="History" name="history">
      <small>What was said before the request.</small>
      <Latest items={rows} size={1}>
        {(shown) =>
          shown.map((message) => (
            <Part key={message.key} name={`Message ${rows.indexOf(message) + 1}`} onRemove={() => remove(message.key)}>
              <MessageFields
                path={`history.${message.key}`}
                message={message}
                isNew={isNew(message.key)}
                onChange={(changes) => change(message.key, changes)}
              />
            </Part>
          ))
        }
      </Latest>
      <div className="row">
        {Object.entries(ADDITIONS).map(([label, message]) => (
          <AddButton key={label} label={label} onAdd={() => add(message)} />
        ))}
      </div>
      <input type="hidden" name="history" value={asText(rows)} />
    </Group>
  );
}
