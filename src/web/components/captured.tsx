import { type ReactNode, useState } from "react";
import { asDisplayText } from "../../lib/text.ts";
import { Code, LongText, NotCaptured } from "./text.tsx";

/** A structure with more leaves reads better as JSON. */
const MAX_FIELDS = 40;

type Field = [path: string, value: unknown];

function leavesOf(value: unknown, path: string[] = []): Field[] {
  const entries = typeof value === "object" && value !== null ? Object.entries(value) : [];
  if (entries.length === 0) return [[path.join("."), value]];
  return entries.flatMap(([key, inner]) => leavesOf(inner, [...path, key]));
}

/** Values under their names, with text as it is. */
export const Fields = ({ of }: { of: Field[] }): ReactNode => (
  <dl className="fields">
    {of.map(([name, value]) => (
      <div key={name}>
        <dt>{name}</dt>
        <dd>
          <LongText text={asDisplayText(value)} />
        </dd>
      </div>
    ))}
  </dl>
);

/** A captured value under its name. One that holds lines of text, such as a command's output, shows them as lines. */
export function Captured({ name, value }: { name: string; value: unknown }): ReactNode {
  const [asJson, setAsJson] = useState(false);
  const leaves = typeof value === "object" ? leavesOf(value) : [];
  const holdsLines =
    leaves.length <= MAX_FIELDS && leaves.some(([, leaf]) => typeof leaf === "string" && leaf.includes("\n"));
  const shown =
    holdsLines && !asJson ? (
      <div className="code">
        <Fields of={leaves} />
      </div>
    ) : (
      <Code value={value} name={name.toLowerCase()} />
    );
  return (
    <div className="captured">
      <span className="label row">
        <span className="grow">{name}</span>
        {holdsLines && (
          <button type="button" className="link" onClick={() => setAsJson(!asJson)}>
            {asJson ? "As text" : "As JSON"}
          </button>
        )}
      </span>
      {value === null ? <NotCaptured /> : shown}
    </div>
  );
}
