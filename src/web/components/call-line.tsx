import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { asDisplayText, truncate } from "../../lib/text.ts";
import { Captured } from "./captured.tsx";

const GIST_LENGTH = 300;

interface Props {
  icon: ReactNode;
  name: string;
  badge?: ReactNode;
  given: unknown;
  error?: string | null;
  /** False where the children show them. */
  showsArguments?: boolean;
  /** What came of the call. */
  children: ReactNode;
}

/** A tool call with the start of its arguments, which opens to all of them and the result. */
export function CallLine({
  icon,
  name,
  badge,
  given = null,
  error,
  showsArguments = true,
  children,
}: Props): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <div className="call">
      <button type="button" className="call-line" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <ChevronRight className="chevron" />
        {icon}
        <span className="grow">
          <span className="tool-name">{name}</span> {badge}{" "}
          {!isOpen && <code className="muted">{truncate(asDisplayText(given ?? ""), GIST_LENGTH)}</code>}
          {!isOpen && error && <span className="call-error toned tone-failed">{truncate(error, GIST_LENGTH)}</span>}
        </span>
      </button>
      {isOpen && (
        <div className="call-details stack">
          {showsArguments && <Captured name="Arguments" value={given} />}
          {children}
        </div>
      )}
    </div>
  );
}
