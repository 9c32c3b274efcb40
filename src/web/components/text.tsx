import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { asDisplayText, truncate } from "../../lib/text.ts";
import { formatCount } from "../lib/format.ts";
import { formatTime } from "../lib/time.ts";
import { IconButton } from "./icon-button.tsx";

const FOLDED_LENGTH = 2000;

export const NotCaptured = (): ReactNode => <span className="absent">not captured</span>;

export const Time = ({ at }: { at: string }): ReactNode => (
  <time dateTime={at} title={at}>
    {formatTime(at)}
  </time>
);

export const TimeBy = ({ at, by }: { at: string; by: string }): ReactNode => (
  <>
    <Time at={at} /> by {by}
  </>
);

/** Someone's words under a label, with their line breaks. */
export const Quote = ({ name, children }: { name: string; children: ReactNode }): ReactNode => (
  <div>
    <span className="label">{name}</span>
    {children === null ? <p className="absent">none</p> : <p className="as-typed">{children}</p>}
  </div>
);

function CopyButton({ text, label }: { text: string; label: string }): ReactNode {
  const [isCopied, setCopied] = useState(false);
  // Browsers offer the clipboard on HTTPS and loopback only.
  if (!isSecureContext) return null;
  const copy = (): Promise<void> => navigator.clipboard.writeText(text).then(() => setCopied(true));
  return (
    <IconButton label={label} onClick={copy} onBlur={() => setCopied(false)}>
      {isCopied ? <Check /> : <Copy />}
    </IconButton>
  );
}

/** An id, cut to its room and copied whole. Its children stand in its place, such as a link. */
export const Id = ({
  value,
  name,
  children = value,
}: {
  value: string;
  name: string;
  children?: ReactNode;
}): ReactNode => (
  <span className="id">
    <code title={value}>{children}</code>
    <CopyButton text={value} label={`Copy the ${name}`} />
  </span>
);

/** Recorded text, shown as text. A long one opens on request, and stays open. */
export function LongText({ text, most = FOLDED_LENGTH }: { text: string; most?: number }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  if (isOpen || text.length <= most) return text;
  return (
    <>
      {truncate(text, most)}{" "}
      <button type="button" className="link" onClick={() => setOpen(true)}>
        Show all {formatCount(text.length)} characters
      </button>
    </>
  );
}

/** Text or structure in a box, to read or copy. */
export function Code({ value, name }: { value: unknown; name: string }): ReactNode {
  const text = asDisplayText(value, 2);
  return (
    <div className="code">
      <pre>{text === "" ? <span className="absent">empty</span> : <LongText text={text} />}</pre>
      <CopyButton text={text} label={`Copy the ${name}`} />
    </div>
  );
}
