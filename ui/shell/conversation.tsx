import { type DragEvent, memo, type ReactNode, useEffect, useState } from "react";
import type { ThreadWatch } from "../../machines/client/link/thread-views.ts";
import { pendingPrompts } from "../../machines/client/outbox/pending.ts";
import { Store } from "../../machines/client/store.ts";
import type { Refusal } from "../../machines/protocol/refusal.ts";
import { useLock } from "../access.ts";
import { attach } from "../composer/attachments.ts";
import { Composer } from "../composer/composer.tsx";
import { useComposerState } from "../composer/state.ts";
import { titleOrUntitled } from "../format.ts";
import { useConnection, useStore, useWatched } from "../hooks.ts";
import { deferred } from "../primitives/deferred.tsx";
import { Boundary, Skeleton } from "../primitives/feedback.tsx";
import { useThreadWatch } from "../threads/use-thread-watch.ts";
import { Announcer } from "../transcript/announcer.tsx";
import { PendingList } from "../transcript/pending-list.tsx";
import { paceOf, Transcript } from "../transcript/transcript.tsx";
import { type Route, useWorkbench } from "../workbench.ts";
import { Banners } from "./banners.tsx";
import { Header } from "./header.tsx";
import { MissingThread } from "./missing-thread.tsx";
import { Welcome } from "./welcome.tsx";
import { useWindowTitle } from "./window-title.ts";

const FindBar = deferred(() => import("../transcript/find-bar.tsx"));
const ReadOnlyNote = deferred(() => import("../composer/read-only-note.tsx"));
const SubAgentNote = deferred(() => import("../composer/sub-agent-note.tsx"));
const NO_WATCH = new Store<ThreadWatch["current"]>({ status: "loading" });

function useRefusal(watch: ThreadWatch | undefined): Refusal | undefined {
  return useStore(watch ?? NO_WATCH, (now) => (now.status === "refused" ? now.refusal : undefined));
}

/** What was sent to a thread whose transcript is not there. */
function Unsent({ thread }: { thread: string }): ReactNode {
  const own = useStore(useWorkbench().outbox).here.filter((item) => item.thread === thread);
  const prompts = pendingPrompts({}, own, useConnection() === "online");
  return (
    prompts.length > 0 && (
      <div className="orphaned-prompts column">
        <PendingList thread={thread} prompts={prompts} readOnly={false} />
      </div>
    )
  );
}

interface ThreadProps {
  route: Route;
  watch?: ThreadWatch;
  onReadingBack: (readingBack: boolean) => void;
}

/** This is separate from the composer, so that streaming renders only this and typing renders only the composer. */
const Thread = memo(({ route: { id, reveal }, watch, onReadingBack }: ThreadProps): ReactNode => {
  const view = useWatched(watch, (state) => state, paceOf);
  const refusal = useRefusal(watch);
  // A thread that was just started here keeps showing its prompt until the host's view of it arrives.
  const [startedHere] = useState(!watch);
  if (refusal) {
    return (
      <>
        <MissingThread id={id} refusal={refusal.message} />
        <Unsent thread={id} />
      </>
    );
  }
  if (!view && !startedHere)
    return (
      <>
        <div className="column grow">
          <Skeleton label="Loading the thread" lines={6} />
        </div>
        <Unsent thread={id} />
      </>
    );
  return <Transcript thread={id} view={view} reveal={reveal} onReadingBack={onReadingBack} />;
});

/** The header, transcript and composer of the thread or draft on screen. */
function ConversationView({ stage, covered }: { stage: "empty" | "hidden" | "shown"; covered: boolean }): ReactNode {
  const workbench = useWorkbench();
  const { drafts } = workbench;
  const route = useStore(workbench.route);
  const { id } = route;
  const isDraft = useStore(drafts, () => drafts.of(id).fresh !== undefined);
  const watch = useThreadWatch(id);
  const composer = useComposerState(id, watch);
  const { info } = composer;
  const listedTitle = useWatched(workbench.list, ({ rows }) => rows.find((row) => row.id === id)?.title);
  // A thread that is back in the list, as from the trash, can be shown again.
  const isListed = listedTitle !== undefined;
  useEffect(() => {
    if (isListed) watch?.retry();
    // Its first prompt was withdrawn too late, or another tab sent it and that notice was lost.
    if (isListed && isDraft) drafts.started(id);
  }, [isListed, watch, isDraft, drafts, id]);
  // After any other refusal the thread may well exist, and the outbox says what becomes of a prompt.
  const gone = useRefusal(watch)?.code === "not-found";
  const project = info?.project ?? composer.cwd;
  useEffect(() => workbench.project.set(project), [workbench, project]);
  const lock = useLock();
  const finding = useStore(workbench.finding);
  const [readingBack, setReadingBack] = useState(false);
  const [dropping, setDropping] = useState(false);

  const title = info ? titleOrUntitled(info.title) : (listedTitle ?? (watch ? "Thread" : "New thread"));
  useWindowTitle(info?.windowTitle || `${title} · Tau`);
  useEffect(
    () =>
      watch?.subscribe(
        (event) =>
          event?.type === "text-offered" && !drafts.of(id).text.includes(event.text) && drafts.restore(id, event),
      ),
    [watch, drafts, id],
  );

  const onDrag = (event: DragEvent): void => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (lock) return;
    setDropping(event.type === "dragover");
    if (event.type === "drop") void attach(workbench, id, [...event.dataTransfer.files]);
  };
  return (
    <main
      className="conversation"
      inert={covered}
      data-dropping={dropping || undefined}
      onDragOver={onDrag}
      onDragLeave={onDrag}
      onDrop={onDrag}
    >
      <Header
        info={info}
        title={title}
        model={composer.catalog?.models.find(
          ({ key }) => key === (info?.model ?? (composer.catalog?.program && composer.catalog.defaultModel)),
        )}
        stage={composer.cwd === undefined ? "none" : stage}
      />
      <Banners info={info} cwd={composer.cwd} />
      {finding && info && <FindBar key={`find ${id}`} thread={id} />}
      <Boundary key={id} name="This thread">
        {isDraft ? (
          <Welcome composer={composer} />
        ) : (
          <Thread route={route} watch={watch} onReadingBack={setReadingBack} />
        )}
      </Boundary>
      {info?.subAgent ? (
        <SubAgentNote info={info} />
      ) : lock ? (
        <ReadOnlyNote composer={composer} lock={lock} />
      ) : (
        <Composer composer={composer} readingBack={readingBack && !isDraft} gone={gone} />
      )}
      {watch && <Announcer watch={watch} />}
    </main>
  );
}

export const Conversation = memo(ConversationView);
