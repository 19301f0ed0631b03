import { join } from "node:path";
import type { StatePaths } from "../system/state-folder.ts";

export const APP_ID = "dev.tau.workbench";

/** `folder` is Electron's user data, which also enforces a single instance. `opened` holds the id of the last process that opened a window. */
export function windowPaths(paths: StatePaths, unseen = false): { folder: string; opened: string; log: string } {
  const folder = join(paths.folder, unseen ? "unseen-window" : "window");
  return { folder, opened: join(folder, "opened"), log: join(paths.folder, "window.log") };
}
