import { GitPullRequest } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import type { Contribution } from "tau/kit";
import { aboveComposer, commands, deferred, settingsPages, useStore } from "tau/kit/view";
import { threadFacts, type Workbench } from "tau/kit/view";
import { type ComposerState, type ThreadInfo, useAddedFolder } from "../common/api.ts";
import { inboxReasons } from "../inbox/api.ts";
import { lineNotes, reviewActions, reviewBases } from "../review/protocol.ts";
import { rowFacts } from "../thread-rail/protocol.ts";
import type { Status } from "./protocol.ts";
import { known } from "./state.ts";
import { STATUS } from "./status.ts";

const Badge = deferred(() => import("./badge.tsx"));

const Card = deferred(() => import("./card.tsx"));

function AboveComposer({ composer: { info } }: { composer: ComposerState }): ReactNode {
  const summary = useStore(known.current.summaries, (all) => info && all[info.id]);
  const isShown = summary?.state === "open" || summary?.state === "draft" || info?.statuses?.[STATUS];
  return info && isShown && <Card key={info.id} info={info} summary={summary} />;
}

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
    group: "Pull requests",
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
  threadFacts.of({ id: "Pull requests", needs: "write", View: OnScreen }),
  rowFacts.of({ id: "Pull request", View: RowFact }),
  reviewActions.of({ id: "Pull request", View: deferred(() => import("./review-action.tsx")) }),
  aboveComposer.of({ id: "Pull request", needs: "write", View: AboveComposer }),
  lineNotes.of({ id: "Comments of the pull request", View: deferred(() => import("./line-comments.tsx")) }),
  inboxReasons.of({ status: STATUS, icon: GitPullRequest }),
  reviewBases.of(async (workbench, cwd) => (await import("./actions.tsx")).baseOf(workbench, cwd)),
  command("open", "Create pull request", (status) => !isOpen(status)),
  command("edit", "Edit pull request", isOpen),
  command("merge", "Merge pull request", ({ request }) => request?.state === "open"),
  command("visit", "Open pull request in browser", ({ request }) => request !== undefined),
  command("refresh", "Refresh pull request", ({ noun }) => noun !== undefined),
  settingsPages.of({
    id: "review",
    group: "workbench",
    within: "workspace",
    order: 10,
    needs: "write",
    title: "Pull requests",
    icon: GitPullRequest,
    keywords: "review pull merge requests GitHub GitLab Forgejo Gitea Bitbucket Azure self-hosted watch",
    View: deferred(() => import("./settings-page.tsx")),
  }),
] satisfies Contribution[];
