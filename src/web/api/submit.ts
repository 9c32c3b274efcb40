import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";

/** The service may answer between the two halves of a double press. */
const DOUBLE_PRESS_MS = 500;

export interface Submission<Input> {
  submit(input: Input): void;
  /** The input is no longer what was sent, so it has not been saved, and may be sent at once. */
  noteChange(): void;
  isPending: boolean;
  isSuccess: boolean;
  error: Error | null;
}

/** The one way to change something: a press makes one request, and the page's data is then read again. */
export function useSubmit<Input>(action: (input: Input) => Promise<unknown>): Submission<Input> {
  // State would change only at the next render, which a second press can precede.
  const press = useRef({ isRunning: false, at: -DOUBLE_PRESS_MS, isEdited: false }).current;
  const { mutate, reset, isPending, isSuccess, error } = useMutation({
    mutationFn: action,
    onSettled() {
      press.isRunning = false;
    },
  });
  function submit(input: Input): void {
    const at = performance.now();
    if (press.isRunning || (!press.isEdited && at - press.at < DOUBLE_PRESS_MS)) return;
    Object.assign(press, { isRunning: true, at, isEdited: false });
    mutate(input);
  }
  function noteChange(): void {
    press.isEdited = true;
    if (isSuccess) reset();
  }
  return { submit, noteChange, isPending, isSuccess: isSuccess && !press.isEdited, error };
}
