import { ArrowUpFromLine, GitCommitHorizontal, MessageSquareShare } from "lucide-react";
import type { ReactNode } from "react";
import { counted } from "tau/kit";
import { Button, Region, Spinner, useStore, useWorkbench } from "tau/kit/view";
import { type StageOwner, useAddedFolder } from "../common/api.ts";
import { type Act, commentsOf, push, sendComments } from "./actions.ts";
import { offerCommit } from "./commit-dialog.tsx";
import { stateOf } from "./kept.ts";
import type { Changes } from "./loading.ts";
import { reviewActions } from "./protocol.ts";

interface FooterProps extends StageOwner {
  changes?: Changes;
  pushing: boolean;
  act: Act;
  reload: () => unknown;
}

export function Footer({ thread, cwd, changes, pushing, act, reload }: FooterProps): ReactNode {
  const workbench = useWorkbench();
  const folder = useAddedFolder(thread);
  const count = useStore(
    stateOf(workbench).comments,
    (all) => commentsOf(all, thread, folder).filter(({ text }) => text.trim()).length,
  );
  const hint = matchMedia("(pointer: coarse)").matches
    ? "Tap a line to comment on it"
    : "Click a line number to comment";
  return (
    <div className="review-bar review-foot">
      {count > 0 ? (
        <Button
          look="primary"
          icon={MessageSquareShare}
          onClick={() => workbench.attempt(() => sendComments(workbench, { thread, cwd }, changes))}
        >
          Send {counted(count, "comment")}
        </Button>
      ) : (
        <span className="cut review-hint">{changes?.files.length ? hint : ""}</span>
      )}
      <div className="review-ship">
        <Button
          icon={GitCommitHorizontal}
          onClick={() => workbench.attempt(() => offerCommit(workbench, cwd, { tried: reload }))}
        >
          Commit…
        </Button>
        <Button
          icon={pushing ? undefined : ArrowUpFromLine}
          aria-disabled={pushing}
          onClick={() => pushing || act("push", () => push(workbench, cwd))}
        >
          {pushing && <Spinner />}
          Push
        </Button>
        <Region slot={reviewActions} props={{ cwd }} />
      </div>
    </div>
  );
}
