import { useEffect } from "react";
import { useWorkbench, type Workbench } from "../workbench.ts";
import { coversChat, followStage } from "./phone-path.ts";

/** A finger cannot hover, so a tap on a message shows its actions, and a second tap hides them. */
function markTapped({ target }: MouseEvent): void {
  if (!(target instanceof Element) || target.closest("a, button")) return;
  const message = target.closest("[role=log] article:not([data-tapped])");
  document.querySelector("[data-tapped]")?.removeAttribute("data-tapped");
  message?.setAttribute("data-tapped", "");
}

/** A tool that the palette opens from a phone's list would otherwise open out of sight. */
function leaveListForStage({ form, stage, sidebarOpen }: Workbench): void {
  if (form.current === "phone" && coversChat(stage.snapshot)) sidebarOpen.set(false);
}

/** What a compact layout does besides drawing. */
export function TouchLayer(): null {
  const workbench = useWorkbench();
  useEffect(() => followStage(workbench, () => leaveListForStage(workbench)), [workbench]);
  useEffect(() => {
    addEventListener("click", markTapped);
    return () => removeEventListener("click", markTapped);
  }, []);
  return null;
}
