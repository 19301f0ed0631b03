import { GitPullRequest } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import type { Contribution, ThreadInfo } from "tau/kit";
import { commands, deferred, settingsPages, useAddedFolder, useStore } from "tau/kit/view";
import { threadFacts, type Workbench } from "tau/kit/view";
import { reviewActions, reviewBases } from "../review/protocol.ts";
import { rowFacts } from "../thread-rail/protocol.ts";
import type { Status } from "./protocol.ts";
import { known } from "./state.ts";

const Badge = deferred(() => import("./badge.tsx"));

function RowFact({ thread }: { thread: string }): ReactNode {
  const summary = useStore(known.current.summaries, (all) => all[thread]);
  return summary?.url && <Badge summary={summary} />;
}

/** Draws nothing. A working thread without a request is asked about as its turn ends, so that no answer waits. */
function OnScreen({ info: { id, cwd, status } }: { info: ThreadInfo }): ReactNode {
  const { onScreen, summaries } = known.current;
  const wanted = useStore(summaries, (all) => status !== "running" || id in all);
  const added = useAddedFolder(id);
  useEffect(() => {
    // The badge in the thread's row is about its own folder.
    onScreen.set(added === undefined ? (wanted ? { cwd, thread: id } : undefined) : { cwd: added });
    return () => onScreen.set(undefined);
  }, [onScreen, wanted, cwd, added, id]);
  return null;
}

const isOpen = ({ request }: Status): boolean => request?.state === "open" || request?.state === "draft";

function command(
  id: "open" | "edit" | "merge" | "visit" | "refresh",
  title: string,
  fits: (status: Status) => boolean,
): Contribution {
  return commands.of({
    id: `requests.${id}`,
    title,
    group: "Requests",
    icon: GitPullRequest,
    available({ navigation }: Workbench) {
      const cwd = navigation.folderOnScreen;
      return cwd !== undefined && fits(known.current.statuses.current.get(cwd) ?? {});
    },
    async run(workbench) {
      const cwd = workbench.navigation.folderOnScreen;
      return cwd !== undefined && (await import("./actions.tsx")).ACTIONS[id](workbench, cwd);
    },
  });
}

export default [
  known.effect,
  threadFacts.of({ id: "Requests", needs: "write", View: OnScreen }),
  rowFacts.of({ id: "The request", View: RowFact }),
  reviewActions.of({ id: "The request", View: deferred(() => import("./review-action.tsx")) }),
  reviewBases.of(async (workbench, cwd) => (await import("./actions.tsx")).baseOf(workbench, cwd)),
  command("open", "Open a pull or merge request", (status) => !isOpen(status)),
  command("edit", "Edit the request", isOpen),
  command("merge", "Merge the request", ({ request }) => request?.state === "open"),
  command("visit", "Show the request's page", ({ request }) => request !== undefined),
  command("refresh", "Check the request again", ({ noun }) => noun !== undefined),
  settingsPages.of({
    id: "review",
    group: "projects",
    needs: "write",
    title: "Review",
    icon: GitPullRequest,
    keywords: "pull merge requests GitHub GitLab Forgejo Gitea Bitbucket Azure self-hosted",
    View: deferred(() => import("./settings-page.tsx")),
  }),
] satisfies Contribution[];
