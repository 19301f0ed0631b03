import { kits } from "tau/kit";
import type { Workbench } from "tau/kit/view";

/** A path that starts with a dot is from the project on screen. */
export async function install(workbench: Workbench, given: string, link = false): Promise<void> {
  const project = workbench.navigation.projectOnScreen;
  const source =
    /^\.\.?(\/|$)/.test(given) && project !== undefined ? `${project}/${given.replace(/^\.\//, "")}` : given;
  const slow = setTimeout(() => workbench.toast(`Fetching ${given}…`), 800);
  const kit = await workbench.peer.ask(kits, "install", { source, link }).finally(() => clearTimeout(slow));
  if (kit.status === "ungranted") await workbench.navigation.reviewKit(kit);
  else if (kit.status !== "failed") workbench.toast(`${kit.manifest.name} is installed.`);
}
