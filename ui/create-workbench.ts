import { logInPage } from "../machines/client/device/page-log.ts";
import { Composers } from "./composer/sending.ts";
import { CommandRunner } from "./keys/run-command.ts";
import { Overlay } from "./primitives/overlay.ts";
import { attempt, closeToast, toast } from "./primitives/toasts.tsx";
import { StageControls } from "./stage/actions.ts";
import { Navigation } from "./threads/navigation.ts";
import type { Workbench } from "./workbench.ts";

const REPORTING = { toast, closeToast, attempt, logged: logInPage };

/** Gives a page's state an overlay, and the objects that act on that state. */
export function createWorkbench(
  state: Omit<Workbench, "commands" | "composers" | "navigation" | "overlay" | "stage" | keyof typeof REPORTING>,
): Workbench {
  const workbench = { ...state, ...REPORTING } as Workbench;
  return Object.assign(workbench, {
    commands: new CommandRunner(workbench),
    composers: new Composers(workbench),
    navigation: new Navigation(workbench),
    overlay: new Overlay(undefined),
    stage: new StageControls(workbench),
  });
}
