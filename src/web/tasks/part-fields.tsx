// What the editors of a task's calls and of its history share.
import { Trash2 } from "lucide-react";
import type { ChangeEvent, MouseEvent, ReactNode } from "react";
import { asObject, parseEmbedded } from "../../lib/json.ts";
import { Input, TextArea } from "../components/form.tsx";
import { IconButton } from "../components/icon-button.tsx";

export interface TypedCall {
  name: string;
  arguments: string;
}

export const AddButton = ({ label, onAdd }: { label: string; onAdd(): void }): ReactNode => (
  <button type="button" className="button small" data-adds onClick={onAdd}>
    {label}
  </button>
);

/** One call or message in a box, which can be removed. */
export function Part({ name, onRemove, children }: { name: string; onRemove(): void; children: ReactNode }): ReactNode {
  function remove({ currentTarget }: MouseEvent): void {
    // The focus would go with the button, and a keyboard would start again from the top.
    const list = currentTarget.closest(".part")?.parentElement;
    list?.querySelector<HTMLElement>("[data-adds]")?.focus({ preventScroll: true });
    onRemove();
  }
  return (
    <fieldset className="part" aria-label={name}>
      {children}
      <IconButton label={`Remove ${name.toLowerCase()}`} onClick={remove}>
        <Trash2 />
      </IconButton>
    </fieldset>
  );
}

interface CallFieldsProps {
  /** Where the service would say that the call is wrong. */
  path: string;
  call: TypedCall;
  autoFocus?: boolean;
  onChange(changes: Partial<TypedCall>): void;
}

export function CallFields({ path, call, autoFocus, onChange }: CallFieldsProps): ReactNode {
  function changeArguments({ target }: ChangeEvent<HTMLTextAreaElement>): void {
    const isObject = asObject(parseEmbedded(target.value)) !== undefined;
    target.setCustomValidity(isObject ? "" : 'must be a JSON object, such as {"order": "1182"} or {}');
    onChange({ arguments: target.value });
  }
  return (
    <>
      <Input
        label="Tool"
        name={`${path}.name`}
        required
        autoFocus={autoFocus}
        value={call.name}
        onChange={({ target }) => onChange({ name: target.value })}
      />
      <TextArea
        label="Arguments"
        name={`${path}.arguments`}
        className="mono growing"
        spellCheck={false}
        value={call.arguments}
        onChange={changeArguments}
      />
    </>
  );
}
