import { FolderGit2 } from "lucide-react";
import type { Contribution } from "tau/kit";
import {
  aboveComposer,
  addedFolderMakers,
  commands,
  composerGates,
  deferred,
  draftActions,
  effects,
  projectIcons,
  remoteIcon,
  settingsPages,
  stageBar,
  Store,
  threadFacts,
  titleBar,
  whileWritable,
  type Workbench,
} from "tau/kit/view";
import { needsConfirming, onceLoaded, projectsToSetUp } from "./project-settings.ts";
import { worktreeBeside } from "./protocol.ts";

type Actions = typeof import("./actions.tsx");

const icons = new Store<ReadonlyMap<string, string>>(new Map());
const group = "Project";
const inProject = ({ composers }: Workbench): boolean => composers.onScreen.cwd !== undefined;
function inWorktree({ composers, navigation }: Workbench): boolean {
  const [{ info }, added] = [composers.onScreen, navigation.addedFolderOnScreen];
  return added === undefined ? info?.project !== undefined : info?.addedProjects?.includes(added) === false;
}

const act = (id: keyof Actions, title: string, available?: typeof inProject): Contribution =>
  commands.of({
    id: `workspace.${id}`,
    title,
    group,
    available,
    run: async (workbench) =>
      (await import("./actions.tsx"))[id](
        workbench,
        workbench.navigation.addedFolderOnScreen ?? workbench.composers.onScreen.cwd ?? "",
      ),
  });

export default [
  act("clone", "Clone a repository…"),
  act("branch", "Switch branch…", inProject),
  act("fetch", "Fetch", inProject),
  act("pull", "Pull", inProject),
  act("update", "Update this worktree from its base", inWorktree),
  act("worktrees", "Worktrees…", inProject),
  act("merge", "Merge this worktree back…", inWorktree),
  act("remove", "Remove this worktree…", inWorktree),
  commands.of({
    id: "workspace.editors",
    title: "Open in…",
    group,
    needs: "owner",
    available: inProject,
    menu: {
      title: "Open in",
      rows: async (workbench, query) => (await import("./levels.ts")).editors(workbench, query),
    },
  }),
  composerGates.of(async (workbench, composer) => {
    for (const project of projectsToSetUp(composer)) {
      if (!needsConfirming(await onceLoaded(workbench.config.of(project)))) continue;
      if (!(await (await import("./trust-dialog.tsx")).confirmSetup(workbench, project))) return false;
    }
    return true;
  }),
  draftActions.of({ id: "workspace", View: deferred(() => import("./draft-pills.tsx")) }),
  threadFacts.of({
    id: "branch",
    needs: "write",
    View: deferred(async () => ({ default: (await import("./header.tsx")).BranchFact })),
  }),
  titleBar.of({ id: "workspace", needs: "write", View: deferred(() => import("./header.tsx")) }),
  aboveComposer.of({ id: "worktree-setup", needs: "write", View: deferred(() => import("./setup-card.tsx")) }),
  stageBar.of({ id: "open-in", needs: "owner", View: deferred(() => import("./open-in.tsx")) }, ["web", "desktop"]),
  settingsPages.of({
    id: "workspace",
    group: "workbench",
    order: 20,
    needs: "write",
    title: "Workspace",
    icon: FolderGit2,
    scope: "project",
    trustRow: "first",
    keywords: "project worktree default set-up teardown script icon copy .env",
    View: deferred(() => import("./page.tsx")),
  }),
  addedFolderMakers.of(worktreeBeside),
  projectIcons.of(icons),
  remoteIcon.of(async (peer, cwd) => (await import("./icons.ts")).iconOn(peer, cwd)),
  effects.of((workbench) =>
    whileWritable(workbench, () => {
      const ending = new AbortController();
      // Without them, projects keep their folder marks.
      import("./icons.ts")
        .then(({ followIcons }) => followIcons(workbench, icons, ending.signal))
        .catch(workbench.logged("The project icons could not be loaded"));
      return () => ending.abort();
    }),
  ),
] satisfies Contribution[];
