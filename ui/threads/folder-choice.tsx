// The controls for a thread's added folders, and for which of its folders the Git controls, Review and Files show.
import { ChevronDown, FolderPlus, X } from "lucide-react";
import type { ReactNode } from "react";
import type { ThreadInfo } from "../../machines/protocol/thread.ts";
import type { ComposerState } from "../composer/state.ts";
import { folderName } from "../format.ts";
import { useWatched } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { Menu, type MenuEntry } from "../primitives/menu.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { useWorkbench, type Workbench } from "../workbench.ts";
import { ProjectMark } from "./project-mark.tsx";
import { picking } from "./projects.ts";
import { useAddedFolder, useThreadWatch } from "./use-thread-watch.ts";

/** A worktree goes by the name of its project. Folders of the same name also get their parent's. */
function namesOf({ cwd, project = cwd, addedFolders = [], addedProjects = [] }: ThreadInfo): Map<string, string> {
  const projects = [project, ...addedProjects];
  const nameOf = (path: string): string =>
    projects.some((other) => other !== path && folderName(other) === folderName(path))
      ? path.split(/[/\\]/).slice(-2).join("/")
      : folderName(path);
  return new Map([cwd, ...addedFolders].map((folder, at) => [folder, nameOf(projects[at] ?? folder)]));
}

function entriesOf(workbench: Workbench, info: ThreadInfo): MenuEntry[] {
  const { navigation } = workbench;
  const names = [...namesOf(info)];
  return [
    ...names.map(([folder, label]) => ({
      label,
      checked: folder === navigation.folderOnScreen,
      run: () => navigation.chooseFolder(folder),
    })),
    "separator",
    { label: "Add a folder…", needs: "write", run: async () => (await picking()).addFolder(workbench, info) },
    ...names.slice(1).map(([folder, name]): MenuEntry => ({
      label: `Remove ${name} from this thread`,
      needs: "write",
      run: async () => (await picking()).removeFolder(workbench, info.id, folder, name),
    })),
  ];
}

/** The header's name for the thread's folder. With added folders, it is the menu that chooses among them. */
export function FolderFact({ info }: { info: ThreadInfo }): ReactNode {
  const workbench = useWorkbench();
  const folder = useAddedFolder(info.id) ?? info.cwd;
  const name = namesOf(info).get(folder);
  if (!info.addedFolders) return <span data-tooltip={folder}>{name}</span>;
  const text = `${name} +${info.addedFolders.length}`;
  return (
    <span>
      <Menu title={() => "Folders of this thread"} entries={() => entriesOf(workbench, info)}>
        <button type="button" className="folder-fact" aria-label={`Folder: ${text}`} data-tooltip={folder}>
          {text}
          <ChevronDown />
        </button>
      </Menu>
    </span>
  );
}

/** Above a panel that shows one folder at a time, while the thread has several. */
export function FolderTabs({ thread }: { thread: string }): ReactNode {
  const { navigation } = useWorkbench();
  const info = useWatched(useThreadWatch(thread), (view) => (view.info.addedFolders ? view.info : undefined));
  const chosen = useAddedFolder(thread);
  if (!info) return null;
  return (
    <div className="document-head folder-tabs" role="group" aria-label="Folders of this thread">
      {[...namesOf(info)].map(([folder, name]) => (
        <Button
          key={folder}
          look="ghost"
          aria-pressed={folder === (chosen ?? info.cwd)}
          data-tooltip={folder}
          onClick={() => navigation.chooseFolder(folder)}
        >
          {name}
        </Button>
      ))}
    </div>
  );
}

export function AddedFolderPills({ composer: { id, cwd, draft } }: { composer: ComposerState }): ReactNode {
  const workbench = useWorkbench();
  const { fresh } = draft;
  if (!fresh || cwd === undefined) return null;
  const { addedFolders = [] } = fresh;
  const remove = (folder: string): void =>
    workbench.drafts.change(id, { fresh: { ...fresh, addedFolders: addedFolders.filter((one) => one !== folder) } });
  return (
    <>
      {addedFolders.map((folder) => (
        <Button
          key={folder}
          look="pill"
          aria-label={`Remove the folder ${folderName(folder)}`}
          data-tooltip={folder}
          onClick={() => remove(folder)}
        >
          <ProjectMark path={folder} />
          <span className="cut">{folderName(folder)}</span>
          <X />
        </Button>
      ))}
      <Button
        look="pill"
        icon={FolderPlus}
        aria-haspopup="dialog"
        data-tooltip="Let the thread work in another repository too"
        onClick={({ currentTarget }) =>
          attempt(async () => (await picking()).addDraftFolder(workbench, id, currentTarget))
        }
      >
        Add folder
      </Button>
    </>
  );
}
