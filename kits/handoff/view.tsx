import { ArrowRightLeft } from "lucide-react";
import type { ReactNode } from "react";
import type { Contribution } from "tau/kit";
import {
  Button,
  commands,
  deferred,
  limitActions,
  runtimeSections,
  runtimeSwitch,
  threadActions,
  useWorkbench,
} from "tau/kit/view";
import type { PaletteRow, ThreadInfo, ThreadRow } from "../common/api.ts";

type PaletteMenu = NonNullable<PaletteRow["menu"]>;

const TITLE = "Continue in…";

/** Without a thread, the menu is for the one on screen. */
function menuFor(given?: ThreadRow): PaletteMenu {
  return {
    title: "Continue in",
    async rows(workbench, query) {
      const thread = given ?? workbench.composers.onScreen.info;
      return thread ? (await import("./continue.tsx")).targetsFor(workbench, thread, query) : [];
    },
  };
}

function AtLimit({ info }: { info: ThreadInfo }): ReactNode {
  const { commands } = useWorkbench();
  return (
    <Button needs="write" onClick={() => commands.openPalette(menuFor(info))}>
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
    available: ({ composers }) => composers.onScreen.info !== undefined,
    menu: menuFor(),
  }),
  threadActions.of({
    id: "handoff",
    title: TITLE,
    icon: ArrowRightLeft,
    run: ({ commands }, thread) => commands.openPalette(menuFor(thread)),
  }),
  limitActions.of({ id: "handoff", View: AtLimit }),
  runtimeSwitch.of({
    label: "Include a summary",
    run: async (workbench, thread, to) => (await import("./continue.tsx")).continueIn(workbench, thread, to),
  }),
  runtimeSections.of({ id: "import", needs: "write", View: deferred(() => import("./import.tsx")) }),
] satisfies Contribution[];
