import { appWindow, type WindowState } from "../../machines/protocol/window.ts";
import type { Desktop, Workbench } from "../workbench.ts";
import { offerUpdate } from "./desktop.ts";

/** Keeps the page and its window in sync. */
export function followWindow(workbench: Workbench, { peer, state }: Desktop): void {
  const { theme } = workbench.preferences;
  const tellTheme = (): void => peer.send(appWindow, "theme", { theme: theme.current });
  theme.subscribe(tellTheme);
  tellTheme();

  let before: WindowState | undefined;
  state.subscribe(() => {
    if (state.current.status !== "ready") return;
    const now = state.current.state;
    document.body.toggleAttribute("data-title-strip", now.buttonsInset > 0);
    document.body.style.setProperty("--buttons", `${now.buttonsInset}px`);
    if (now.host.status === "online" && before?.host.status !== "online") workbench.connection.send({ type: "wake" });
    if (now.update.status === "ready" && before?.update.status !== "ready") offerUpdate(workbench, now.update.version);
    if (now.notificationProblem && before && !before.notificationProblem) workbench.toast(now.notificationProblem);
    before = now;
  });
}
