import { Wrench } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import type { HistoryMessage } from "../../api/messages.ts";
import { parseEmbedded } from "../../lib/json.ts";
import { Latest } from "../components/batches.tsx";
import { CallLine } from "../components/call-line.tsx";
import { Captured } from "../components/captured.tsx";
import { Message } from "../components/message.tsx";
import { LongText } from "../components/text.tsx";
import { pastOf } from "../lib/history.ts";
import { keyed } from "../lib/keyed.ts";

/** The history only sets the scene, and must leave room for the request and its checks. */
const SHOWN_LENGTH = 240;

export const SPEAKERS = { user: "User", assistant: "Agent" };

/** What was said before a task's request. */
export const History = ({ of }: { of: HistoryMessage[] }): ReactNode => (
  <div className="history stack">
    <Latest items={keyed(pastOf(of))} size={2}>
      {(shown) =>
        shown.map(({ key, role, text, calls }) => (
          <Fragment key={key}>
            {text && (
              <Message from={SPEAKERS[role]} side={role === "user" ? "user" : "agent"}>
                <LongText text={text} most={SHOWN_LENGTH} />
              </Message>
            )}
            {keyed(calls).map(({ key, name, arguments: given, result }) => (
              <CallLine key={key} icon={<Wrench className="muted" />} name={name} given={parseEmbedded(given)}>
                <Captured name="Result" value={parseEmbedded(result)} />
              </CallLine>
            ))}
          </Fragment>
        ))
      }
    </Latest>
  </div>
);
