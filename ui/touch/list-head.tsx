import { Ellipsis, ListFilter, Monitor, PanelLeft, Search, Settings2, SquarePen, Trash2, X } from "lucide-react";
import type { ReactNode } from "react";
import { threads } from "../../machines/protocol/threads.ts";
import { folderName } from "../format.ts";
import { useLoaded, useStore, useWatched } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { Menu, type MenuEntry } from "../primitives/menu.tsx";
import { attempt, toast } from "../primitives/toasts.tsx";
import { Mark } from "../shell/mark.tsx";
import { newThread, projectsWithoutWaiting } from "../threads/projects.ts";
import { useWorkbench, type Workbench } from "../workbench.ts";
import { useHostName } from "./host-name.tsx";

function ProjectFilter(): ReactNode {
  const { list, projectFilter } = useWorkbench();
  const chosen = useStore(projectFilter);
  const listed = useWatched(list, ({ rows }) => new Set(rows.map(({ project, cwd }) => project ?? cwd)).size);
  const paths = useLoaded(threads, "projects", {}, listed).value?.map(({ path }) => path) ?? [];
  const nameOf = (path: string): string =>
    paths.some((other) => other !== path && folderName(other) === folderName(path)) ? path : folderName(path);
  const entries = (): MenuEntry[] => [
    { label: "All projects", checked: chosen === undefined, run: () => projectFilter.set(undefined) },
    ...paths.map((path) => ({ label: nameOf(path), checked: path === chosen, run: () => projectFilter.set(path) })),
  ];
  return (
    <Menu align="end" title={() => "Show the threads of"} entries={entries}>
      <Button icon={ListFilter} label="Filter by project" data-set={chosen === undefined ? undefined : true} />
    </Menu>
  );
}

/** The list of hosts takes a new page, and the web view of iOS asks nothing before it unloads one. */
function showHosts({ platform, stages }: Pick<Workbench, "platform" | "stages">): void {
  const run = (): void => platform.app?.showHosts();
  if (!stages.holdUnsavedWork) return run();
  toast("A file has unsaved changes.", { level: "warning", action: { label: "Discard and leave", run } });
}

export function ListHead(): ReactNode {
  const { form, projectFilter, commands, platform, stages } = useWorkbench();
  const isHome = useStore(form) === "phone";
  const host = useHostName();
  const project = useStore(projectFilter);
  const more = (): MenuEntry[] => [
    commands.menuEntry("thread.new", { label: "New thread in…", icon: SquarePen }),
    commands.menuEntry("threads.trash", { label: "Trash", icon: Trash2 }),
    ...(platform.app ? [{ label: "Hosts", icon: Monitor, run: () => showHosts({ platform, stages }) }] : []),
    ...(isHome
      ? []
      : [
          commands.menuEntry("settings.toggle", { label: "Settings", icon: Settings2 }),
          commands.menuEntry("sidebar.toggle", { label: "Hide the sidebar", icon: PanelLeft }),
        ]),
  ];
  const Name = isHome ? "h1" : "strong";
  return (
    <>
      <div className="list-head hstack">
        <Mark />
        <Name className="cut grow">{host || "Tau"}</Name>
        <Button icon={Search} label="Search" onClick={() => commands.run("palette.open")} />
        <ProjectFilter />
        <Menu align="end" entries={more}>
          <Button icon={Ellipsis} label="More" />
        </Menu>
      </div>
      {project !== undefined && (
        <Button
          look="pill"
          className="list-filter"
          aria-label={`Only ${folderName(project)}: show all projects`}
          onClick={() => projectFilter.set(undefined)}
        >
          <span className="cut">{folderName(project)}</span>
          <X />
        </Button>
      )}
    </>
  );
}

/** Starts it in the filtered project, or the one on screen, or the one last worked in. With none of those, it asks. */
async function startThread(workbench: Workbench): Promise<void> {
  const { projectFilter, project, form } = workbench;
  const inContext = projectFilter.current ?? (form.current === "phone" ? undefined : project.current);
  const cwd = inContext ?? (await projectsWithoutWaiting(workbench)).find(({ path }) => path !== "/")?.path;
  return cwd === undefined ? newThread(workbench) : workbench.navigation.openDraft(cwd);
}

export function NewThreadButton(): ReactNode {
  const workbench = useWorkbench();
  return (
    <Button
      look="primary"
      className="new-thread"
      needs="write"
      icon={SquarePen}
      onClick={() => attempt(() => startThread(workbench))}
    >
      New thread
    </Button>
  );
}
