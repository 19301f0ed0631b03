import { Composers } from "./composer/sending.ts";
import { CommandRunner } from "./keys/run-command.ts";
import { Overlay } from "./primitives/overlay.ts";
import { StageControls } from "./stage/actions.ts";
import { Navigation } from "./threads/navigation.ts";
import type { Workbench } from "./workbench.ts";

/** Gives a page's state an overlay, and the objects that act on that state. */
export function createWorkbench(
  state: Omit<Workbench, "commands" | "composers" | "navigation" | "overlay" | "stage">,
): Workbench {
  const workbench = { ...state } as Workbench;
  return Object.assign(workbench, {
    commands: new CommandRunner(workbench),
    composers: new Composers(workbench),
    navigation: new Navigation(workbench),
    overlay: new Overlay(undefined),
    stage: new StageControls(workbench),
  });
}
