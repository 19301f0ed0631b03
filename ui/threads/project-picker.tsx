import { ChevronRight, CornerLeftUp, Folder, FolderOpen, FolderPlus, FolderSearch, Unplug } from "lucide-react";
import { type ReactNode, useCallback, useState } from "react";
import { host } from "../../machines/protocol/host.ts";
import { shortPath } from "../../machines/words.ts";
import { useLock } from "../access.ts";
import { folderName } from "../format.ts";
import { useLoaded, useWatched } from "../hooks.ts";
import { Spinner } from "../primitives/feedback.tsx";
import { matching } from "../primitives/matching.ts";
import { PickerOverlay } from "../primitives/picker-overlay.tsx";
import type { Choice } from "../primitives/picker.tsx";
import { toast } from "../primitives/toasts.tsx";
import { isTouchScreen } from "../primitives/touch.ts";
import { useHostName } from "../touch/host-name.tsx";
import { useWorkbench } from "../workbench.ts";
import { RemoteMark, useAnswers } from "./other-projects.tsx";
import { ProjectMark } from "./project-mark.tsx";
import "./project-picker.css";
import type { Offer } from "./projects.ts";
import type { ProjectPlace } from "./slots.ts";

interface ProjectPickerProps extends Offer {
  title: string;
  /** The draft to move to the project, if that is on another host. */
  moving?: string;
  anchor?: Element;
  pick: (path: string) => unknown;
}

/** A choice, with the text that the search matches. */
interface Row extends Choice {
  readonly name: string;
  readonly path: string;
  readonly hostLabel: string;
}

function label(icon: ReactNode, name: string, detail: string, hostLabel?: string): ReactNode {
  return (
    <>
      {icon}
      <span className="cut option-name">{name}</span>
      <span className="cut grow quiet">{detail}</span>
      {hostLabel && <span className="cut option-note project-machine caption">{hostLabel}</span>}
    </>
  );
}

/** Picks a known project by name, or any folder on the host by path. Without projects, it starts with a path. */
export function ProjectPicker({ title, projects, places, moving, anchor, pick }: ProjectPickerProps): ReactNode {
  const { peer, overlay, platform, host: hostInfo, whereabouts } = useWorkbench();
  const home = useWatched(hostInfo, (info) => info.home);
  const hostName = useHostName();
  // Only the owner is at the host's computer.
  const shown = useLock("owner") === undefined && whereabouts.machine === undefined ? "This computer" : hostName;
  const answers = useAnswers(places);
  const [query, setQuery] = useState(projects.length + places.length > 0 ? "" : "~/");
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
  const choice = (path: string, icon: ReactNode, name: string, hostLabel?: string): Choice => ({
    key: path,
    completion: prefix === undefined ? undefined : `${shortPath(path, home).replace(/[/\\]$/, "")}/`,
    content: label(icon, name, shortPath(path, home), hostLabel),
    choose: () => take(path),
  });
  // A touch screen has no Tab key, so there a tap opens a folder, and "Use this folder" chooses it.
  const subfolder = (path: string): Choice => {
    const row = choice(path, <Folder />, folderName(path));
    if (!isTouchScreen()) return row;
    const content = (
      <>
        <Folder />
        <span className="cut grow">{folderName(path)}</span>
        <ChevronRight />
      </>
    );
    return { ...row, content, choose: () => setQuery(row.completion ?? path) };
  };
  const parent = /^(.*[/\\])[^/\\]+[/\\]$/.exec(query.replace(/^~\/$/, `${home}/`))?.[1];
  const up: Choice[] =
    parent !== undefined && isTouchScreen()
      ? [{ key: "up", content: label(<CornerLeftUp />, "Parent folder", parent), choose: () => setQuery(parent) }]
      : [];
  const rowsOn = (place: ProjectPlace): Row[] => {
    const { id, name: hostLabel } = place;
    const answer = answers.get(place);
    if (!answer) return [];
    if ("problem" in answer) {
      const content = (
        <>
          <Unplug />
          <span className="cut">{answer.problem}</span>
        </>
      );
      const choose = (): void => toast(answer.problem, { level: "error" });
      return [{ key: `machine ${id}`, name: "", path: "", hostLabel, content, disabled: true, choose }];
    }
    return answer.paths.map((path, index) => ({
      // The first row replaces "Connecting…", and takes over the cursor if that row had it.
      key: index === 0 ? `machine ${id}` : `${id} ${path}`,
      name: folderName(path),
      path,
      hostLabel,
      content: label(
        <RemoteMark peer={answer.peer} path={path} />,
        folderName(path),
        shortPath(path, answer.home),
        hostLabel,
      ),
      // The picker stays until the page goes: on a phone, closing it steps back in history, which would cancel that.
      choose: () => place.open(path, moving),
    }));
  };
  const rows = projects
    .map(({ path }): Row => {
      const name = folderName(path);
      return { ...choice(path, <ProjectMark path={path} />, name, shown), name, path, hostLabel: shown };
    })
    .concat(places.flatMap(rowsOn));
  // Enter on one of these rows waits for the row that replaces it.
  const awaited = places
    .filter((place) => !answers.has(place))
    .map(({ id, name }): Choice => ({
      key: `machine ${id}`,
      content: label(<Spinner />, name, "Connecting…"),
      stale: true,
      choose() {},
    }));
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
          choose: async () => take(await pickFolder(title, projects[0]?.path)),
        },
      ]
    : [];
  const choices =
    prefix === undefined
      ? [
          ...matching(
            rows,
            query,
            ({ name }) => name,
            ({ path }) => path,
            ({ hostLabel }) => (places.length > 0 ? hostLabel : ""),
          ),
          ...awaited,
          ...browse,
          add,
        ]
      : [
          ...(/[/\\]$/.test(prefix) ? [choice(prefix, <FolderOpen />, "Use this folder")] : []),
          ...(query === "~/" ? browse : []),
          ...up,
          ...(folders.value ?? []).map(subfolder),
        ];

  return (
    <PickerOverlay
      title={title}
      anchor={anchor}

      placeholder="Search projects, or type a path"
      query={query}
      onQuery={setQuery}
      choices={choices}
      stale={prefix !== undefined && folders.loading}
      empty={folders.error ?? `There is no folder ${query}.`}
      footer={prefix === undefined || isTouchScreen() ? title : `${title}. Tab opens a folder, and Enter selects it.`}
    />
  );
}
