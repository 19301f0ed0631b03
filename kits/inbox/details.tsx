import { type ReactNode, useCallback } from "react";
import { readOnce, threadAt } from "tau/kit";
import { Button, Markdown, Skeleton, useLoaded, useLock, useSlot, useWorkbench } from "tau/kit/view";
import { ThreadQuestion } from "tau/kit/widgets";
import { CodeSpans } from "../common/api.ts";
import { inboxReasons } from "./api.ts";
import { type InboxEntry, openThreadOn } from "./entries.ts";
import { peerOf } from "./hosts.ts";
import { scrollsOn } from "./scroll-on.ts";

const MAX_REPLY_LENGTH = 4000;

function LastReply({ entry: { machine, threadId, at } }: { entry: InboxEntry }): ReactNode {
  const workbench = useWorkbench();
  const read = useCallback(
    () => readOnce(peerOf(workbench, machine), threadAt(threadId)),
    [workbench, machine, threadId],
  );
  const { value, error } = useLoaded(read, at);
  if (error !== undefined) return <p className="quiet">The reply could not be loaded. {error}</p>;
  if (!value) return <Skeleton label="Loading the reply" lines={1} />;
  const last = value.items.findLast(({ kind }) => kind === "assistant" || kind === "user");
  if (last?.kind !== "assistant") return <p className="quiet">The agent finished without a reply.</p>;
  const text = last.text.length > MAX_REPLY_LENGTH ? `${last.text.slice(0, MAX_REPLY_LENGTH)}…` : last.text;
  return (
    <div className="inbox-reply" tabIndex={0} role="group" aria-label="The agent's last reply">
      {/* A reply's links to files would be taken for files of the host on screen. */}
      {machine === workbench.whereabouts.machine ? <Markdown text={text} /> : <p className="inbox-detail">{text}</p>}
    </div>
  );
}

/** What an open entry shows, and what can be done about it. */
export function Details({ entry, dismiss }: { entry: InboxEntry; dismiss: () => void }): ReactNode {
  const workbench = useWorkbench();
  const { machine, threadId, reason, question, detail, status = "" } = entry;
  const isHere = machine === workbench.whereabouts.machine;
  const lock = useLock();
  const readOnly = isHere ? lock !== undefined : entry.readOnly === true;
  const Actions = useSlot(inboxReasons).get(status)?.Actions;
  return (
    <div className="inbox-details stack">
      {question ? (
        <fieldset className="inbox-question" disabled={readOnly}>
          <ThreadQuestion machine={machine} thread={threadId} question={question} revealMore={scrollsOn} />
        </fieldset>
      ) : (
        detail !== undefined && (
          <p className="inbox-detail">
            <CodeSpans text={detail} />
          </p>
        )
      )}
      {reason === "done" && <LastReply entry={entry} />}
      <div className="inbox-actions hstack">
        <Button data-key="open" onClick={() => openThreadOn(workbench, machine, threadId)}>
          Open thread
        </Button>
        {Actions && isHere && !readOnly && <Actions thread={threadId} />}
        {reason !== "question" && !readOnly && (
          <Button data-key="dismiss" onClick={dismiss}>
            Dismiss
          </Button>
        )}
        {readOnly && <span className="caption">This device has read-only access, so it cannot answer or dismiss.</span>}
      </div>
    </div>
  );
}
