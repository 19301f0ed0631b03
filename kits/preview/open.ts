import { readOnce } from "tau/kit";
import { openPanel, type Workbench } from "tau/kit/view";
import { previewOf } from "./protocol.ts";

export async function show(workbench: Workbench, address = ""): Promise<void> {
  const cwd = workbench.navigation.projectOnScreen;
  openPanel(workbench, "preview");
  if (cwd !== undefined && address.trim())
    await workbench.peer.ask(previewOf(workbench.route.current.id), "open", { cwd, address });
}

/** Shows the thread's page as it is, or opens it at that address if it has closed. */
export async function showOrReopen(workbench: Workbench, address: string | undefined): Promise<void> {
  const { phase } = await readOnce(workbench.peer, previewOf(workbench.route.current.id));
  await show(workbench, phase === "closed" ? address : undefined);
}
