import { asObject } from "../../../lib/json.ts";
import { messageOf } from "../../../lib/text.ts";
import { dshHome } from "../../../model/dsh/home.ts";
import { resolveSettings } from "../../../model/recording/settings.ts";
import { Recorder } from "../../recording/recorder.ts";
import type { HostContext, HostEvents } from "./host.ts";
import { Sessions } from "./sessions.ts";

export const name = "spanwheel-recorder";

export function apply(context: HostContext, config?: unknown): void {
  const host = { name: "dsh", stateDir: dshHome() };
  const { settings, problems } = resolveSettings(asObject(config) ?? {}, process.env, host);
  // dsh's own logger only fills a buffer, which nobody sees.
  for (const problem of problems) console.warn(`spanwheel: ${problem}`);
  if (!settings.enabled) return;
  const recorder = new Recorder(settings, console);
  const sessions = new Sessions(recorder);

  for (const [event, listener] of Object.entries(sessions.listeners)) {
    context.on(event as keyof HostEvents, (...args) => {
      try {
        recorder.sawHook(event);
        Reflect.apply(listener, undefined, args);
      } catch (error) {
        recorder.warn(event, `could not record ${event}: ${messageOf(error)}`);
      }
    });
  }

  const suspend = (): void => {
    sessions.cutOffAll();
    recorder.close();
  };
  context.effect(() => {
    // An exit can come without disposal, such as when other plugins use up its five seconds.
    process.once("exit", suspend);
    recorder.deliver();
    return async () => {
      sessions.cutOffAll();
      await recorder.flush();
      process.off("exit", suspend);
      suspend();
    };
  });
}
