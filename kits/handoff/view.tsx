import { ArrowRightLeft } from "lucide-react";
import type { ReactNode } from "react";
import type { Contribution, ThreadInfo, ThreadRow } from "tau/kit";
import {
  Button,
  commands,
  composerOnScreen,
  deferred,
  limitActions,
  openPalette,
  type PaletteMenu,
  runtimeSections,
  runtimeSwitch,
  threadActions,
  useWorkbench,
} from "tau/kit/view";

const TITLE = "Continue in…";

/** Without a thread, the menu is for the one on screen. */
function menuFor(given?: ThreadRow): PaletteMenu {
  return {
    title: "Continue in",
    async rows(workbench, query) {
      const thread = given ?? composerOnScreen(workbench).info;
      return thread ? (await import("./continue.tsx")).targetsFor(workbench, thread, query) : [];
    },
  };
}

function AtLimit({ info }: { info: ThreadInfo }): ReactNode {
  const workbench = useWorkbench();
  return (
    <Button needs="write" onClick={() => openPalette(workbench, menuFor(info))}>
      {TITLE}
    </Button>
  );
}

export default [
  commands.of({
    id: "handoff.continue",
    title: TITLE,
    group: "Thread",
    icon: ArrowRightLeft,
    slash: "handoff",
    available: (workbench) => composerOnScreen(workbench).info !== undefined,
    menu: menuFor(),
  }),
  threadActions.of({
    id: "handoff",
    title: TITLE,
    icon: ArrowRightLeft,
    run: (workbench, thread) => openPalette(workbench, menuFor(thread)),
  }),
  limitActions.of({ id: "handoff", View: AtLimit }),
  runtimeSwitch.of({
    label: "Bring a summary",
    run: async (workbench, thread, to) => (await import("./continue.tsx")).continueIn(workbench, thread, to),
  }),
  runtimeSections.of({ id: "import", needs: "write", View: deferred(() => import("./import.tsx")) }),
] satisfies Contribution[];
