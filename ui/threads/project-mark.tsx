import { Folder } from "lucide-react";
import type { ReactNode } from "react";
import { useSlot, useStore } from "../hooks.ts";
import { projectIcons } from "../slots.ts";

/** The icon that a kit has published for a project, or else a folder. */
export function ProjectMark({ path }: { path: string }): ReactNode {
  const icon = useStore(useSlot(projectIcons), (icons) => icons.get(path));
  return icon ? <img className="lucide project-mark" src={icon} alt="" /> : <Folder />;
}
