import { TextSearch, Undo2 } from "lucide-react";
import type { Contribution } from "tau/kit";
import { commands, sidebarSections, threadActions, type Workbench } from "tau/kit/view";
import type { ThreadRow } from "../common/api.ts";
import { ACTIONS } from "./actions.ts";
import { FILTER_ID } from "./head.tsx";
import { ThreadRail } from "./list.tsx";
import { rail } from "./rail.ts";

const group = "Thread list";
const threadOnScreen = ({ views, route }: Workbench): ThreadRow | undefined => views.view(route.current.id)?.info;

function openAt({ navigation }: Workbench, place: number): void {
  const thread = rail.current.threads[place];
  if (thread) navigation.openThread(thread.id);
}

/** From a thread that is not listed, either way leads to the first. */
function step(workbench: Workbench, by: number): void {
  const place = rail.current.threads.findIndex(({ id }) => id === workbench.route.current.id);
  openAt(workbench, place < 0 ? 0 : place + by);
}

export default [
  rail.effect,
  sidebarSections.of({ id: "The thread list", View: ThreadRail }),
  ...ACTIONS.map((action) => threadActions.of(action)),
  // The thread on screen is read by being there.
  ...ACTIONS.filter(({ id }) => id !== "read" && id !== "unread").map(({ id, title, icon, available, run }) =>
    commands.of({
      id: `rail.${id}`,
      title,
      group,
      icon,
      available(workbench) {
        const thread = threadOnScreen(workbench);
        return thread !== undefined && available?.(workbench, thread) !== false;
      },
      run(workbench) {
        const thread = threadOnScreen(workbench);
        return thread && run(workbench, thread);
      },
    }),
  ),
  commands.of({
    id: "rail.filter",
    needs: "read",
    title: "Filter the thread list",
    group,
    icon: TextSearch,
    keys: ["alt+l"],
    run({ sidebarOpen, navigation, form }) {
      if (form.current === "phone") navigation.showList();
      sidebarOpen.set(true);
      rail.current.filter.set(rail.current.filter.current ?? "");
      requestAnimationFrame(() => document.getElementById(FILTER_ID)?.focus());
    },
  }),
  commands.of({
    id: "rail.undo",
    title: "Undo the last change to the thread list",
    group,
    icon: Undo2,
    keys: ["mod+alt+z"],
    available: () => rail.current.canUndo,
    run: () => rail.current.undo(),
  }),
  commands.of({
    id: "rail.next",
    needs: "read",
    title: "Next thread",
    group,
    keys: ["alt+j"],
    run: (workbench) => step(workbench, 1),
  }),
  commands.of({
    id: "rail.previous",
    needs: "read",
    title: "Previous thread",
    group,
    keys: ["alt+k"],
    run: (workbench) => step(workbench, -1),
  }),
  ...Array.from({ length: 9 }, (_, place) =>
    commands.of({
      id: `rail.jump${place + 1}`,
      needs: "read",
      title: `Go to thread ${place + 1}`,
      group,
      keys: [`mod+${place + 1}`],
      unlisted: true,
      run: (workbench) => openAt(workbench, place),
    }),
  ),
] satisfies Contribution[];
