import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

interface FoldProps {
  line: ReactNode;
  startsOpen?: boolean;
  children: ReactNode;
}

/** An item of a flush list: one line, which opens. What is inside is rendered only then. */
export function Fold({ line, startsOpen = false, children }: FoldProps): ReactNode {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <li>
      <button type="button" className="fold-line" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <ChevronRight className="chevron" />
        {line}
      </button>
      {isOpen && <div className="fold-body stack">{children}</div>}
    </li>
  );
}
