import { History, Redo2 } from "lucide-react";
import type { ReactNode } from "react";
import type { Contribution } from "tau/kit";
import { Button, commands, deferred, promptActions, threadActions, useWorkbench, type Workbench } from "tau/kit/view";

const Preview = deferred(() => import("./preview.tsx"));
const TITLE = "Rewind the last turn…";

function open({ overlay }: Workbench, thread: string, entry?: string): void {
  overlay.set(<Preview thread={thread} entry={entry} />);
}

function RewindButton({ thread, entry }: { thread: string; entry: string }): ReactNode {
  const workbench = useWorkbench();
  return <Button needs="write" icon={History} label="Rewind to here" onClick={() => open(workbench, thread, entry)} />;
}

const available = ({ composers }: Workbench): boolean => composers.onScreen.info !== undefined;

export default [
  promptActions.of({ id: "rewind", View: RewindButton }),
  threadActions.of({ id: "rewind", title: TITLE, icon: History, run: (workbench, { id }) => open(workbench, id) }),
  commands.of({
    id: "rewind.last",
    title: TITLE,
    group: "Thread",
    icon: History,
    slash: "rewind",
    available,
    run: (workbench) => open(workbench, workbench.route.current.id),
  }),
  commands.of({
    id: "rewind.undo",
    title: "Undo the last rewind",
    group: "Thread",
    icon: Redo2,
    available,
    run: async (workbench) => (await import("./undo.tsx")).undo(workbench, workbench.route.current.id),
  }),
] satisfies Contribution[];
