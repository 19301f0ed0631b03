import { ExternalLink, GitMerge, MessageSquare, RefreshCw, TriangleAlert } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Button, Skeleton, useActor, useStore, useWorkbench } from "tau/kit/view";
import { Switch } from "tau/kit/widgets";
import { CodeSpans, type ThreadInfo } from "../common/api.ts";
import { ACTIONS, visit } from "./actions.tsx";
import { CheckList } from "./check-list.tsx";
import { Conversation, FixButton, ReplyForm, type Subject, useConversations } from "./conversation.tsx";
import { look } from "./following.ts";
import { type Request, requests, STATUS, type Summary, watches, type WatchOptions } from "./protocol.ts";
import { known } from "./state.ts";

const LATEST_SHOWN = 20;

function WatchSwitches({ thread, isOpen }: { thread: string; isOpen: boolean }): ReactNode {
  const { peer, attempt } = useWorkbench();
  const all = useActor(watches);
  const watch = all?.[thread];
  const set = (options: WatchOptions | undefined): void =>
    attempt(() =>
      options ? peer.ask(requests, "watch", { thread, ...options }) : peer.ask(requests, "unwatch", { thread }),
    );
  if (!watch && !isOpen) return null;
  return (
    <div className="request-switches">
      <label className="request-line hstack">
        <Switch
          label="Watch"
          value={watch !== undefined}
          disabled={!all}
          onChange={(on) => set(on ? { merge: false } : undefined)}
        />
        <span>
          Watch{" "}
          <span className="quiet">
            The agent fixes failed checks, comments and conflicts. Tau pushes after each turn.
          </span>
        </span>
      </label>
      <label className="request-line hstack">
        <Switch
          label="Merge when ready"
          value={watch?.merge ?? false}
          disabled={!all}
          onChange={(merge) => set({ ...watch, merge })}
        />
        <span>
          Merge when ready{" "}
          <span className="quiet">Tau merges once the checks pass and the required reviews approve.</span>
        </span>
      </label>
    </div>
  );
}

function Conversations({ subject, request }: { subject: Subject; request: Request }): ReactNode {
  const { conversations, error, loading } = useConversations(subject.cwd, request);
  const [showsAll, setShowsAll] = useState(false);
  const [writing, setWriting] = useState(false);
  if (loading) return <Skeleton label="Loading the comments" />;
  if (!conversations)
    return (
      <p className="quiet">
        <CodeSpans text={error ?? "Tau does not read comments on this Git provider."} />
      </p>
    );
  const hidden = showsAll ? 0 : Math.max(0, conversations.length - LATEST_SHOWN);
  return (
    <>
      {hidden > 0 && (
        <Button look="ghost" onClick={() => setShowsAll(true)}>
          Show {hidden} earlier
        </Button>
      )}
      {conversations.slice(hidden).map((comments) => (
        <Conversation key={comments[0]?.id} subject={subject} comments={comments} />
      ))}
      {writing ? (
        <ReplyForm subject={subject} close={() => setWriting(false)} />
      ) : (
        <Button look="ghost" icon={MessageSquare} onClick={() => setWriting(true)}>
          Add a comment
        </Button>
      )}
    </>
  );
}

export default function Details({ info, summary }: { info: ThreadInfo; summary?: Summary }): ReactNode {
  const workbench = useWorkbench();
  const { id: thread, cwd } = info;
  const watch = info.statuses?.[STATUS];
  const { request, problem } = useStore(known.current.statuses, (all) => all.get(cwd)) ?? {};
  // The host's watch changes the request while this page asks nothing.
  const version = `${summary?.state} ${summary?.verdict} ${watch?.at}`;
  useEffect(() => void look(workbench, known.current, { cwd, thread }, true), [workbench, cwd, thread, version]);
  const subject = { thread, cwd, number: request?.number ?? 0 };
  return (
    <div className="request-details">
      {request && (
        <div className="request-row hstack">
          <b className="cut grow" dir="auto">
            {request.title}
          </b>
          {request.state === "open" && (
            <Button look="ghost" icon={GitMerge} onClick={() => ACTIONS.merge(workbench, cwd)}>
              Merge…
            </Button>
          )}
          <Button icon={RefreshCw} label="Refresh" onClick={() => void ACTIONS.refresh(workbench, cwd)} />
          <Button
            icon={ExternalLink}
            label={`Open ${request.label} in the browser`}
            onClick={() => visit(request.url)}
          />
        </div>
      )}
      {[...new Set([watch?.detail, problem])].map(
        (text) =>
          text && (
            <p key={text}>
              <CodeSpans text={text} />
            </p>
          ),
      )}
      <WatchSwitches thread={thread} isOpen={summary?.state === "open" || summary?.state === "draft"} />
      {request?.conflicts && summary?.state === "open" && (
        <div className="request-row hstack">
          <span className="request-badge grow">
            <TriangleAlert data-state="failed" />
            <span className="cut">This branch conflicts with {request.base}.</span>
          </span>
          <FixButton subject={subject} />
        </div>
      )}
      {request && request.checks.length > 0 && <CheckList subject={subject} checks={request.checks} />}
      {request && <Conversations subject={subject} request={request} />}
      {summary && !request && !problem && <Skeleton label="Loading the pull request" />}
    </div>
  );
}
