import { useEffect, useEffectEvent } from "react";
import { actionOfKey, type ReviewAction } from "../../model/review.ts";

const TAKES_TYPING = "input:not([type=checkbox]), textarea, select, dialog";

/** A key that is held down counts once, or it would label turns that nobody saw. */
export function useShortcuts(isOn: boolean, act: (action: ReviewAction) => void): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const action = actionOfKey(event.key);
    if (!isOn || !action || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if ((event.target as Element).closest(TAKES_TYPING)) return;
    event.preventDefault();
    act(action);
  });
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
