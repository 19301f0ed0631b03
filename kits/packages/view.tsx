import { Package } from "lucide-react";
import type { ReactNode } from "react";
import type { Contribution } from "tau/kit";
import {
  aboveComposer,
  Button,
  Callout,
  commands,
  deferred,
  settingsPages,
  Store,
  useStore,
  useWatched,
  useWorkbench,
} from "tau/kit/view";
import type { ComposerState } from "../common/api.ts";

const postponed = new Store<readonly string[]>([]);

/** A project's own kit would otherwise go unnoticed, since nothing of it runs. */
function ProjectKit({ composer: { cwd } }: { composer: ComposerState }): ReactNode {
  const workbench = useWorkbench();
  const ignored = useStore(postponed);
  const kit = useWatched(workbench.kits, ({ kits }) =>
    kits.find(
      ({ project, status, folder = "" }) =>
        status === "ungranted" && project !== undefined && project === cwd && !ignored.includes(folder),
    ),
  );
  if (!kit) return null;
  const actions = (
    <>
      <Button look="ghost" onClick={() => postponed.set([...ignored, kit.folder ?? ""])}>
        Not now
      </Button>
      <Button needs="owner" onClick={() => workbench.attempt(() => workbench.navigation.reviewKit(kit))}>
        Review…
      </Button>
    </>
  );
  return (
    <Callout
      level="info"
      icon={Package}
      title={`This project includes the extension ${kit.manifest.name}`}
      actions={actions}
    />
  );
}

export default [
  settingsPages.of({
    id: "packages",
    needs: "owner",
    within: "extensions",
    order: -1,
    title: "Install an extension",
    icon: Package,
    keywords: "packages remove kits themes permissions npm git",
    View: deferred(() => import("./page.tsx")),
  }),
  aboveComposer.of({ id: "Packages", needs: "write", View: ProjectKit }),
  commands.of({
    id: "packages.install",
    needs: "owner",
    title: "Install an extension…",
    group: "Workbench",
    icon: Package,
    slash: "install",
    takesText: true,
    inSettings: true,
    run: async (workbench, source) =>
      source
        ? (await import("./install.ts")).install(workbench, source)
        : workbench.navigation.openSettings("packages", "source"),
  }),
] satisfies Contribution[];
