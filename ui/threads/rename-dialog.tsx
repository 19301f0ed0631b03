import type { ReactNode } from "react";
import { threadAt, type ThreadRow } from "../../machines/protocol/thread.ts";
import { RenameDialog } from "../primitives/rename-dialog.tsx";
import { useWorkbench } from "../workbench.ts";

export default function RenameThread({ thread }: { thread: ThreadRow }): ReactNode {
  const { peer } = useWorkbench();
  const rename = (title: string): Promise<unknown> => peer.ask(threadAt(thread.id), "rename", { title });
  return <RenameDialog title="Rename the thread" label="Title" name={thread.title} maxLength={500} rename={rename} />;
}
