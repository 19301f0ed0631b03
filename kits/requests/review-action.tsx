import { ChevronDown, ExternalLink, GitMerge, GitPullRequest, Pencil, RefreshCw } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Button, Menu, useStore, useWorkbench, type Workbench } from "tau/kit/view";
import { CodeSpans, type MenuEntry } from "../common/api.ts";
import { ACTIONS, visit, whereIs } from "./actions.tsx";
import Badge, { CHECK_ICONS } from "./badge.tsx";
import { look } from "./following.ts";
import type { Request } from "./protocol.ts";
import { known } from "./state.ts";

const MAX_CHECKS_LISTED = 10;

function entriesOf(workbench: Workbench, cwd: string, { state, checks, url }: Request): MenuEntry[] {
  const run = (action: keyof typeof ACTIONS) => () => ACTIONS[action](workbench, cwd);
  const listed = checks.slice(0, MAX_CHECKS_LISTED).map((check) => ({
    label: check.name,
    hint: check.state,
    icon: CHECK_ICONS[check.state],
    run: () => visit(check.url ?? url),
  }));
  const more = checks.length - listed.length;
  return [
    { label: "Open in browser", icon: ExternalLink, run: run("visit") },
    state === "open" || state === "draft"
      ? { label: "Edit…", icon: Pencil, run: run("edit") }
      : { label: "Create another…", icon: GitPullRequest, run: run("open") },
    ...(state === "open" ? [{ label: "Merge…", icon: GitMerge, run: run("merge") }] : []),
    { label: "Refresh", icon: RefreshCw, run: run("refresh") },
    ...(listed.length > 0 ? ["separator" as const, ...listed] : []),
    ...(more > 0 ? [{ label: `${more} more checks`, run: run("visit") }] : []),
  ];
}

export default function ReviewAction({ cwd }: { cwd: string }): ReactNode {
  const workbench = useWorkbench();
  const status = useStore(known.current.statuses, (all) => all.get(cwd));
  useEffect(() => void look(workbench, known.current, whereIs(workbench, cwd)), [workbench, cwd]);
  const { noun = "pull request", request, problem } = status ?? {};
  const ask = (): void => void look(workbench, known.current, whereIs(workbench, cwd), true);
  if (request)
    return (
      <Menu side="top" align="end" entries={() => entriesOf(workbench, cwd, request)}>
        <Button onClickCapture={ask}>
          <Badge summary={request} spelled />
          <ChevronDown />
        </Button>
      </Menu>
    );
  return (
    <>
      <Button icon={GitPullRequest} onClick={() => ACTIONS.open(workbench, cwd)}>
        Create {noun}
      </Button>
      {problem && (
        <p className="request-problem caption">
          <CodeSpans text={problem} />
        </p>
      )}
    </>
  );
}
