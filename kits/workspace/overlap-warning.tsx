import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { counted } from "tau/kit";
import { Button, deferred, useLoaded, useWatched, useWorkbench } from "tau/kit/view";
import { type Checkout, workspace } from "./protocol.ts";

const OverlapDialog = deferred(() => import("./overlap-dialog.tsx"));

/** It compares several checkouts, so it asks only when a turn starts or ends, or this checkout's counts have changed. */
export function OverlapWarning({ cwd, checkout }: { cwd: string; checkout: Checkout }): ReactNode {
  const { overlay, list } = useWorkbench();
  const rows = useWatched(list)?.rows ?? [];
  const running = rows.filter(({ status }) => status === "running").map(({ id }) => id);
  const revision = [checkout.head, checkout.changed, checkout.base?.behind, rows.length, ...running.toSorted()].join();
  const { value: overlaps = [], loading } = useLoaded(workspace, "overlaps", { cwd }, revision);
  if (loading || overlaps.length === 0) return null;
  const words = `${counted(overlaps.length, "other thread")} ${overlaps.length === 1 ? "changes" : "change"} the same lines`;
  return (
    <Button
      look="ghost"
      className="overlap-warning"
      icon={TriangleAlert}
      aria-label={`Overlap: ${words}`}
      aria-haspopup="dialog"
      data-tooltip={words}
      onClick={() => overlay.set(<OverlapDialog overlaps={overlaps} />)}
    >
      <span className="changed-words">Overlap</span>
    </Button>
  );
}
