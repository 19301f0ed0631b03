import { FolderX } from "lucide-react";
import type { ReactNode } from "react";
import { overdueElsewhere } from "../../machines/client/outbox/pending.ts";
import type { ThreadInfo } from "../../machines/protocol/thread.ts";
import { useConnection, useStore } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { deferred } from "../primitives/deferred.tsx";
import { Callout } from "../primitives/feedback.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { ConfigProblems } from "../settings/config-problems.tsx";
import { picking } from "../threads/projects.ts";
import { useWorkbench } from "../workbench.ts";
import { NoConnection } from "./no-connection.tsx";

export const HostState = deferred(() => import("../window/host-state.tsx"));
export const UnsentElsewhere = deferred(() => import("./unsent-elsewhere.tsx"));

/** What keeps the thread on screen from running, above its transcript. */
export function Banners({ info, cwd }: { info?: ThreadInfo; cwd?: string }): ReactNode {
  const workbench = useWorkbench();
  const status = useConnection();
  const offline = status === "offline";
  const hasUnsent = useStore(workbench.outbox, ({ all }) =>
    all.some(({ late, refusal }) => late || refusal !== undefined),
  );
  const isPhone = useStore(workbench.form) === "phone" && !workbench.platform.desktop;
  const shown = { thread: useStore(workbench.route, ({ id }) => id), hostId: workbench.whereabouts.machine };
  const folded = useStore(
    workbench.outbox,
    ({ all }) => isPhone && hasUnsent && overdueElsewhere(all, shown, status === "online").length > 0,
  );
  const tryAgain = (id: string): void => attempt(() => workbench.composers.resume(id));
  return (
    <div className="banners column" role="alert">
      {offline && workbench.platform.desktop && <HostState />}
      {offline && !workbench.platform.desktop && !folded && <NoConnection />}
      {hasUnsent && <UnsentElsewhere folded={folded} />}
      <ConfigProblems project={cwd} owner="tau" />
      {info?.folderMissing && (
        <Callout
          level="warning"
          icon={FolderX}
          title="The project folder was not found"
          actions={
            <Button
              needs="write"
              onClick={() => attempt(async () => (await picking()).locateProject(workbench, info.cwd))}
            >
              Locate folder…
            </Button>
          }
        >
          <p>It was at {info.cwd}. You can still read the thread.</p>
        </Callout>
      )}
      {info?.outcome?.kind === "unavailable" && !info.folderMissing && !info.unprepared && (
        <Callout
          level="error"
          title={
            info.lost ? "The agent has lost this conversation" : "The agent could not start, so the thread is read-only"
          }
          actions={
            <>
              <Button needs="write" onClick={() => tryAgain(info.id)}>
                Try again
              </Button>
              {info.lost ? (
                <Button
                  needs="write"
                  look="primary"
                  onClick={() => attempt(() => workbench.composers.resume(info.id, "go-on"))}
                >
                  Continue from Tau's transcript
                </Button>
              ) : (
                <Button onClick={() => workbench.navigation.openRuntimeCard(info.runtime)}>Agent settings</Button>
              )}
            </>
          }
          text={info.outcome.reason ?? ""}
        />
      )}
    </div>
  );
}
