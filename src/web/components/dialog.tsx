import { X } from "lucide-react";
import {
  createContext,
  type Dispatch,
  type ReactNode,
  type SetStateAction,
  use,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { useLocation } from "react-router";
import { Form } from "./form.tsx";

interface Shown {
  /** Of the button that opened it. */
  id: string;
  path: string;
  title: string;
  /** Rendered only while the dialog is open, so each opening starts afresh. */
  children(close: () => void): ReactNode;
}

const SetShown = createContext<Dispatch<SetStateAction<Shown | undefined>>>(() => {});

function showModal(dialog: HTMLDialogElement | null): void {
  dialog?.showModal();
  // The focus would otherwise scroll past what there is to read before deciding.
  if (!dialog?.scrollTop) return;
  dialog.focus();
  dialog.scrollTo(0, 0);
}

const takeFocus = (element: HTMLElement | null): void => element?.focus();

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
        {children(close)}
      </div>
      <button type="button" className="icon-button" aria-label="Close" onClick={() => isPending() || close()}>
        <X />
      </button>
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

export function DialogButton({
  label,
  title,
  className = "",
  children,
}: Pick<Shown, "title" | "children"> & { label: ReactNode; className?: string }): ReactNode {
  const setShown = use(SetShown);
  const own = { id: useId(), path: useLocation().pathname, title, children };
  useLayoutEffect(() => setShown((shown) => (shown?.id === own.id ? { ...own, path: shown.path } : shown)));
  return (
    <button type="button" className={`button ${className}`} aria-haspopup="dialog" onClick={() => setShown(own)}>
      {label}
    </button>
  );
}

/** A button that asks first. */
export const ConfirmButton = ({
  label,
  title,
  className = "small",
  danger = true,
  action,
  children,
}: {
  label: string;
  title: string;
  className?: string;
  danger?: boolean;
  action(): Promise<unknown>;
  children: ReactNode;
}): ReactNode => (
  <DialogButton label={label} title={title} className={className}>
    {(close) => (
      <Form submit={label} danger={danger} action={() => action().then(close)} onCancel={close}>
        <p>{children}</p>
      </Form>
    )}
  </DialogButton>
);

/** What came of a dialog's form, shown in its place. */
export const Done = ({ close, children }: { close(): void; children: ReactNode }): ReactNode => (
  <>
    {children}
    <div className="row form-actions">
      <button ref={takeFocus} type="button" className="button primary" onClick={close}>
        Done
      </button>
    </div>
  </>
);
