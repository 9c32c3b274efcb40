import { Search, X } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { useUrlState } from "../lib/url.ts";
import { type Choices, Options } from "./form.tsx";

const TYPING_PAUSE_MS = 250;

interface FilterProps {
  name: string;
  label: string;
  any: string;
  choices: Choices;
}

/** A choice that is kept in the URL under `name`. `any` labels having made none. */
export function Filter({ name, label, any, choices }: FilterProps): ReactNode {
  const { params, set } = useUrlState();
  const value = params[name] ?? "";
  // A link may name what the list does not offer, and a filter that is in force must show.
  const unlisted: Choices = value && !choices.some(([choice]) => choice === value) ? [[value, value]] : [];
  return (
    <select
      aria-label={label}
      className={value ? "filter set" : "filter"}
      value={value}
      onChange={({ target }) => set({ [name]: target.value })}
    >
      <Options of={[["", any], ...choices, ...unlisted]} />
    </select>
  );
}

/** A filter without a control of its own, shown so that it can be taken off. */
export function FilterChip({ name, label, shown }: { name: string; label: string; shown?: string }): ReactNode {
  const { params, set } = useUrlState();
  if (!params[name]) return null;
  return (
    <button type="button" className="button chip" title="Remove this filter" onClick={() => set({ [name]: null })}>
      <span className="cut">
        {label}: {shown ?? params[name]}
      </span>
      <X />
    </button>
  );
}

/** Words kept in the URL as `q`. The slash key jumps here. */
export function SearchBox({ label }: { label: string }): ReactNode {
  const { params, set } = useUrlState();
  const [draft, setDraft] = useState<string>();
  const input = useRef<HTMLInputElement>(null);
  const commit = useEffectEvent((q: string) => set({ q }, { replace: true }));
  if (draft === (params.q ?? "")) setDraft(undefined);

  useEffect(() => {
    if (draft === undefined) return;
    const timer = setTimeout(() => commit(draft), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [draft]);

  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (event.key !== "/" || (event.target as Element).closest("input, textarea, select, dialog")) return;
      event.preventDefault();
      input.current?.focus();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);

  return (
    <div className="search">
      <Search />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={1000}
        value={draft ?? params.q ?? ""}
        onChange={({ target }) => setDraft(target.value)}
      />
    </div>
  );
}
