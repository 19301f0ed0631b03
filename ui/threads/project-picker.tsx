import { Folder, FolderOpen, FolderPlus, FolderSearch } from "lucide-react";
import { type ReactNode, useCallback, useState } from "react";
import { host } from "../../machines/protocol/host.ts";
import type { Project } from "../../machines/protocol/threads.ts";
import { shortPath } from "../../machines/words.ts";
import { folderName } from "../format.ts";
import { useLoaded, useWatched } from "../hooks.ts";
import { matching } from "../primitives/matching.ts";
import { type Choice, Picker } from "../primitives/picker.tsx";
import { PickerOverlay } from "../primitives/popover.tsx";
import { useWorkbench } from "../workbench.ts";
import { ProjectMark } from "./project-mark.tsx";

export interface ProjectPickerProps {
  title: string;
  /** The one in context first. With none, the picker starts on a path. */
  projects: readonly Pick<Project, "path">[];
  anchor?: Element;
  pick: (path: string) => unknown;
}

/** A known project by name, or any folder on the host by its path. */
export default function ProjectPicker({ title, projects, anchor, pick }: ProjectPickerProps): ReactNode {
  const { peer, overlay, platform, host: hostInfo } = useWorkbench();
  const home = useWatched(hostInfo, (info) => info.home);
  const [query, setQuery] = useState(projects.length > 0 ? "" : "~/");
  const prefix = /^([~/\\]|[a-z]:[/\\])/i.test(query) ? query : undefined;
  const folders = useLoaded(
    useCallback(() => (prefix === undefined ? undefined : peer.ask(host, "folders", { prefix })), [peer, prefix]),
  );

  const take = async (path: string | undefined): Promise<void> => {
    if (path === undefined) return;
    const resolved = await peer.ask(host, "resolve-folder", { path });
    overlay.set(undefined);
    await pick(resolved);
  };
  const choice = (path: string, icon: ReactNode, name: string): Choice => ({
    key: path,
    completion: prefix === undefined ? undefined : `${shortPath(path, home).replace(/[/\\]$/, "")}/`,
    content: (
      <>
        {icon}
        <span className="cut option-name">{name}</span>
        <span className="cut grow quiet">{shortPath(path, home)}</span>
      </>
    ),
    choose: () => take(path),
  });
  const add: Choice = {
    key: "add",
    content: (
      <>
        <FolderPlus />
        Add project…
      </>
    ),
    choose: () => setQuery("~/"),
  };
  const { pickFolder } = platform;
  const browse: Choice[] = pickFolder
    ? [
        {
          key: "browse",
          content: (
            <>
              <FolderSearch />
              Browse…
            </>
          ),
          choose: async () => take(await pickFolder(title)),
        },
      ]
    : [];
  const choices =
    prefix === undefined
      ? [
          ...matching(
            projects,
            query,
            ({ path }) => folderName(path),
            ({ path }) => path,
          ).map(({ path }) => choice(path, <ProjectMark path={path} />, folderName(path))),
          add,
          ...browse,
        ]
      : [
          ...(/[/\\]$/.test(prefix) ? [choice(prefix, <FolderOpen />, "Use this folder")] : []),
          ...(query === "~/" ? browse : []),
          ...(folders.value ?? []).map((path) => choice(path, <Folder />, folderName(path))),
        ];

  return (
    <PickerOverlay title={title} anchor={anchor}>
      <Picker
        label={title}
        placeholder="Search projects, or type a path"
        query={query}
        onQuery={setQuery}
        choices={choices}
        stale={prefix !== undefined && folders.loading}
        empty={folders.error ?? `There is no folder ${query}.`}
        footer={prefix === undefined ? title : `${title}. Tab goes into a folder; Enter chooses it.`}
      />
    </PickerOverlay>
  );
}
