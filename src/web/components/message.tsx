import type { ReactNode } from "react";

interface Props {
  from: string;
  side: "user" | "agent";
  children: ReactNode;
}

export const Message = ({ from, side, children }: Props): ReactNode => (
  <div className={`message from-${side}`}>
    <span className="label">{from}</span>
    <p>{children}</p>
  </div>
);
