import { MessageSquareOff } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import * as z from "zod/mini";
import { ThreadViews, type ThreadWatch } from "../../machines/client/link/thread-views.ts";
import { Registry } from "../../machines/kit/registry.ts";
import { peerOn } from "../../machines/protocol/remote-hosts.ts";
import { createWorkbench } from "../create-workbench.ts";
import { useStore } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { Empty, Skeleton } from "../primitives/feedback.tsx";
import { toast } from "../primitives/toasts.tsx";
import { fileOpener } from "../slots.ts";
import { ThreadReading } from "../stage/thread-tab.tsx";
import { useWorkbench, type Workbench, WorkbenchContext } from "../workbench.ts";
import { RemoteHostFault, useRemoteHost } from "./status.tsx";

const remote = z.object({ machine: z.string(), thread: z.string() });
type Remote = z.infer<typeof remote>;

/** Kits' cards and openers are left out, since they would mistake the remote host's paths and ids for local ones. */
function workbenchOn(workbench: Workbench, hostId: string): Workbench {
  const peer = peerOn(workbench.whereabouts.home, hostId);
  const registry = new Registry();
  const copyPath = fileOpener.of(async ({ platform }, { path }) => {
    await platform.copy(path);
    toast(`Copied ${path}, which is on the other machine.`);
  });
  registry.add("core", [copyPath]);
  return createWorkbench({ ...workbench, peer, registry, views: new ThreadViews(peer, () => true) });
}

/** Its dialogs, such as a tool's full output, must ask the remote host too. */
function Overlay(): ReactNode {
  return useStore(useWorkbench().overlay);
}

/** A read-only view of a remote host's thread. The thread is watched only while this is mounted. */
function RemoteThread({ machine: id, thread }: Remote): ReactNode {
  const workbench = useWorkbench();
  const remoteHost = useRemoteHost(id);
  const [opened, setOpened] = useState<Remote & { there: Workbench; watch: ThreadWatch }>();
  useEffect(() => {
    const there = workbenchOn(workbench, id);
    const watch = there.views.of(thread);
    const stop = watch.subscribe(() => {
      stop();
      setOpened({ machine: id, thread, there, watch });
    });
    return () => watch.close();
  }, [workbench, id, thread]);

  const fault = <RemoteHostFault remote={remoteHost} meanwhile="This tab will update when it reconnects." />;
  if (opened?.machine !== id || opened.thread !== thread)
    return remoteHost?.problem === undefined ? <Skeleton label="Loading the thread" lines={6} /> : fault;
  const action = <Button onClick={() => workbench.whereabouts.go(id, { thread })}>Open on {remoteHost?.name}</Button>;
  return (
    <WorkbenchContext value={opened.there}>
      <ThreadReading thread={thread} watch={opened.watch} action={action}>
        {fault}
      </ThreadReading>
      <Overlay />
    </WorkbenchContext>
  );
}

export default function RemoteThreadTab({ params }: { params: unknown }): ReactNode {
  const { data } = remote.safeParse(params);
  return data ? <RemoteThread {...data} /> : <Empty icon={MessageSquareOff} title="This thread could not be found" />;
}
