import { ChevronDown, Pencil, RotateCw, SendHorizontal, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { takeBack } from "../../machines/client/composer/take-back.ts";
import { firstState } from "../../machines/client/link/watching.ts";
import { isPrompt, type OutboxItem } from "../../machines/client/outbox/outbox.ts";
import { overdueElsewhere } from "../../machines/client/outbox/pending.ts";
import { titleOf } from "../../machines/protocol/prompt.ts";
import { textOfAnswer } from "../../machines/protocol/question.ts";
import { peerOn } from "../../machines/protocol/remote-hosts.ts";
import { threads } from "../../machines/protocol/threads.ts";
import { counted } from "../../machines/words.ts";
import { focusComposer } from "../composer/field.ts";
import { moveToNewDraft } from "../composer/move-to-new-draft.ts";
import { withoutThreadId } from "../format.ts";
import { useConnection, useStore, useWatched } from "../hooks.ts";
import { ifQuick } from "../link.ts";
import { Button } from "../primitives/button.tsx";
import { Callout } from "../primitives/feedback.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { labelOf } from "../transcript/pending-prompt.tsx";
import { useWorkbench, type Workbench } from "../workbench.ts";
import { FAULT_TITLES, NoConnection, useLinkFault } from "./no-connection.tsx";

function open({ whereabouts, navigation }: Workbench, { hostId, thread }: OutboxItem): void {
  if (hostId === whereabouts.machine) navigation.openThread(thread);
  else whereabouts.go(hostId, { [whereabouts.draftsOn(hostId).of(thread).fresh ? "draft" : "thread"]: thread });
}

/** Whether its remote host was removed or its thread deleted. A host that merely does not answer does not count. */
async function isOrphaned(workbench: Workbench, { hostId, thread, start }: OutboxItem): Promise<boolean> {
  const { whereabouts } = workbench;
  if (hostId !== undefined) {
    // The list is refused on a paired device, which cannot reach remote hosts.
    await ifQuick(workbench, () => Promise.allSettled([firstState(whereabouts.machines)]));
    const { current } = whereabouts.machines;
    if (current.status === "refused" && current.refusal.code === "forbidden") return true;
    if (current.status === "ready" && !current.state.some(({ id }) => id === hostId)) return true;
  }
  if (start) return false;
  const peer = hostId === undefined ? whereabouts.home : peerOn(whereabouts.home, hostId);
  const [asked] = await Promise.allSettled([ifQuick(workbench, () => peer.ask(threads, "rows", { ids: [thread] }))]);
  return asked.status === "fulfilled" && asked.value?.length === 0;
}

async function edit(workbench: Workbench, item: OutboxItem): Promise<void> {
  const isGone = await isOrphaned(workbench, item);
  if (!workbench.outbox.current.all.some(({ id, cancelled }) => id === item.id && !cancelled))
    throw new Error("That prompt is no longer in the queue.");
  if (isGone) return moveToNewDraft(workbench, item);
  const { outbox, whereabouts, views } = workbench;
  const { id, thread, hostId, answer, content } = item;
  const isHere = hostId === whereabouts.machine;
  const drafts = isHere ? workbench.drafts : whereabouts.draftsOn(hostId);
  if (answer) {
    drafts.restore(thread, { ...content, text: textOfAnswer(answer.value) });
    outbox.send({ type: "discard", id });
  } else takeBack({ drafts, outbox }, { thread, id, view: isHere ? views.view(thread) : undefined, edit: true });
  open(workbench, item);
  focusComposer();
}

/** An answer that was refused, or a cancellation that came too late. Neither has a place in a transcript. */
function Failure({ item }: { item: OutboxItem }): ReactNode {
  const workbench = useWorkbench();
  const { id, thread, answer, content, refusal = "" } = item;
  return (
    <Callout
      level="warning"
      title={answer ? `Your answer “${content.text}” was not used` : `“${content.text}” could not be withdrawn`}
      actions={
        <>
          {answer?.typed && (
            <Button icon={Pencil} onClick={() => attempt(() => edit(workbench, item))}>
              Edit the prompt
            </Button>
          )}
          <Button onClick={() => workbench.outbox.send({ type: "discard", id })}>Dismiss</Button>
        </>
      }
    >
      <p>{withoutThreadId(refusal, thread)}</p>
    </Callout>
  );
}

function Row({ item, label }: { item: OutboxItem; label: string }): ReactNode {
  const workbench = useWorkbench();
  const { outbox, whereabouts, list } = workbench;
  const { id, thread, hostId, content, refusal } = item;
  const isHere = hostId === whereabouts.machine;
  const title = useWatched(list, ({ rows }) => rows.find((row) => row.id === thread)?.title);
  const name = useWatched(
    isHere ? undefined : whereabouts.machines,
    (all) => all.find((one) => one.id === hostId)?.name,
  );
  const place = isHere ? title : `on ${hostId === undefined ? "this computer" : (name ?? "another machine")}`;
  return (
    <li>
      <button type="button" className="grow" onClick={() => open(workbench, item)}>
        <span className="cut">{titleOf(content.text)}</span>
        <span className="quiet">{[place, label].filter(Boolean).join(" · ")}</span>
      </button>
      {refusal !== undefined && (
        <Button needs="write" icon={RotateCw} label="Send again" onClick={() => outbox.send({ type: "retry", id })} />
      )}
      {isPrompt(item) && <Button icon={Pencil} label="Edit" onClick={() => attempt(() => edit(workbench, item))} />}
      <Button icon={Trash2} label="Discard" onClick={() => outbox.send({ type: "discard", id })} />
    </li>
  );
}

/** One line in place of the two banners, which would take a third of a phone's screen. */
function Folded({ title, count, children }: { title: string; count: number; children: ReactNode }): ReactNode {
  const offline = useConnection() === "offline";
  const fault = useLinkFault();
  return (
    <details className="banner-fold">
      <summary>
        <SendHorizontal />
        <span className="cut grow">{offline ? `${FAULT_TITLES[fault]} · ${count} unsent` : title}</span>
        <ChevronDown />
      </summary>
      {offline && <NoConnection />}
      {children}
    </details>
  );
}

/** What this device has yet to deliver to the threads and hosts that are not on screen. */
export default function UnsentElsewhere({ folded }: { folded: boolean }): ReactNode {
  const { outbox, route, whereabouts } = useWorkbench();
  const { all } = useStore(outbox);
  const online = useConnection() === "online";
  const thread = useStore(route, ({ id }) => id);
  const failures = all.filter((item) => !isPrompt(item) && item.refusal !== undefined);
  const overdue = overdueElsewhere(all, { thread, hostId: whereabouts.machine }, online);
  const prompts = overdue.filter(({ item }) => isPrompt(item)).length;
  const answers = overdue.length - prompts;
  const counts = [prompts > 0 && counted(prompts, "unsent prompt"), answers > 0 && counted(answers, "unsent answer")];
  const list = (
    <ul className="unsent-list" aria-label="Unsent prompts">
      {overdue.map(({ item, state }) => (
        <Row key={item.id} item={item} label={labelOf({ state, refusal: item.refusal }, item.thread)} />
      ))}
    </ul>
  );
  const title = `${counts.filter(Boolean).join(" and ")} in other threads`;
  return (
    <>
      {failures.map((item) => (
        <Failure key={item.id} item={item} />
      ))}
      {folded && (
        <Folded title={title} count={overdue.length}>
          {list}
        </Folded>
      )}
      {!folded && overdue.length > 0 && (
        <Callout level="warning" icon={SendHorizontal} title={title}>
          {list}
        </Callout>
      )}
    </>
  );
}
