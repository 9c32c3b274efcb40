import { X } from "lucide-react";
import {
  createContext,
  type Dispatch,
  isValidElement,
  type ReactNode,
  type SetStateAction,
  use,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { useLocation } from "react-router";
import type { Name } from "../../api/client.ts";
import { useMay } from "../api/queries.ts";
import { takeFocus } from "../lib/focus.ts";
import { Form, type FormProps, type Values } from "./form.tsx";
import { IconButton } from "./icon-button.tsx";

interface Shown {
  /** Of the button that opened it. */
  id: string;
  path: string;
  title: string;
  /** Rendered only while the dialog is open, so each opening starts afresh. */
  children: ReactNode;
}

const SetShown = createContext<Dispatch<SetStateAction<Shown | undefined>>>(() => {});
const Close = createContext<() => void>(() => {});

function showModal(dialog: HTMLDialogElement | null): void {
  dialog?.showModal();
  // The focus would otherwise scroll past what there is to read before deciding.
  if (!dialog?.scrollTop) return;
  dialog.focus();
  dialog.scrollTo(0, 0);
}

function Dialog({ title, children, onClose }: Shown & { onClose(): void }): ReactNode {
  const body = useRef<HTMLDivElement>(null);
  const titleId = useId();
  // Closing it the browser's way returns the focus to the button.
  const close = (): void => body.current?.closest("dialog")?.close();
  // Leaving while a request is under way would hide its refusal.
  const isPending = (): boolean => Boolean(body.current?.querySelector("[aria-busy=true]"));
  return (
    <dialog
      ref={showModal}
      aria-labelledby={titleId}
      onCancel={(event) => isPending() && event.preventDefault()}
      onClose={onClose}
    >
      <div ref={body} className="stack">
        <h2 id={titleId}>{title}</h2>
        <Close value={close}>{children}</Close>
      </div>
      <IconButton label="Close" onClick={() => isPending() || close()}>
        <X />
      </IconButton>
    </dialog>
  );
}

/** The open dialog lives here, so that it and its refusal stay when fresh data takes its button off the page. */
export function DialogHost({ children }: { children: ReactNode }): ReactNode {
  const [shown, setShown] = useState<Shown>();
  const { pathname } = useLocation();
  if (shown && shown.path !== pathname) setShown(undefined);
  return (
    <SetShown value={setShown}>
      {children}
      {shown && <Dialog key={shown.id} {...shown} onClose={() => setShown(undefined)} />}
    </SetShown>
  );
}

interface ButtonProps {
  /** The route that it leads to. A role that may not call that gets no button. Null where it changes only the page. */
  calls: Name | null;
  label: string;
  /** Shown in place of the label. */
  icon?: ReactNode;
  /** Of the dialog, where it differs from the label. */
  title?: string;
  className?: string;
  children: ReactNode;
}

export function DialogButton({ calls, label, icon, title = label, className = "", children }: ButtonProps): ReactNode {
  const setShown = use(SetShown);
  const own = { id: useId(), path: useLocation().pathname, title, children };
  useLayoutEffect(() => setShown((shown) => (shown?.id === own.id ? { ...own, path: shown.path } : shown)));
  const may = useMay();
  if (calls && !may(calls)) return null;
  return (
    <button type="button" className={`button ${className}`} aria-haspopup="dialog" onClick={() => setShown(own)}>
      {icon ?? label}
    </button>
  );
}

/** If the action gives an element, that is the next step and takes the form's place. Otherwise the dialog closes. */
export function DialogForm({ action, ...form }: FormProps): ReactNode {
  const close = use(Close);
  const [next, setNext] = useState<ReactNode>();
  async function proceed(values: Values): Promise<void> {
    const result = await action(values);
    if (isValidElement(result)) setNext(result);
    else close();
  }
  return next ?? <Form {...form} action={proceed} onCancel={close} />;
}

/** A button whose dialog is one form. */
export const FormButton = ({ calls, label, icon, title, className, ...form }: ButtonProps & FormProps): ReactNode => (
  <DialogButton calls={calls} label={label} icon={icon} title={title} className={className}>
    <DialogForm {...form} />
  </DialogButton>
);

/** A button that asks first. */
export const ConfirmButton = ({
  children,
  ...props
}: ButtonProps & Pick<FormProps, "danger" | "action">): ReactNode => (
  <FormButton className="small" submit={props.label} danger {...props}>
    <p>{children}</p>
  </FormButton>
);

/** The last step of a dialog, which says what came of it. */
export const Done = ({ children }: { children: ReactNode }): ReactNode => (
  <>
    {children}
    <div className="row form-actions">
      <button ref={takeFocus} type="button" className="button primary" onClick={use(Close)}>
        Done
      </button>
    </div>
  </>
);
