import { Pencil, RotateCw, SendHorizontal, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { isPrompt, type OutboxItem } from "../../machines/client/outbox.ts";
import { localStateOf } from "../../machines/client/pending.ts";
import { takeBack } from "../../machines/client/take-back.ts";
import { titleOf } from "../../machines/protocol/prompt.ts";
import { counted } from "../../machines/words.ts";
import { focusComposer } from "../composer/field.ts";
import { useConnection, useSelected, useStore, useWatched } from "../hooks.ts";
import { Button, IconButton } from "../primitives/button.tsx";
import { Callout } from "../primitives/feedback.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { openThread } from "../threads/navigation.ts";
import { labelOf } from "../transcript/pending-prompt.tsx";
import { useWorkbench, type Workbench } from "../workbench.ts";

function open(workbench: Workbench, { machine, thread }: OutboxItem): void {
  const { whereabouts } = workbench;
  if (machine === whereabouts.machine) openThread(workbench, thread);
  else whereabouts.go(machine, { [whereabouts.draftsOn(machine).of(thread).fresh ? "draft" : "thread"]: thread });
}

function edit(workbench: Workbench, item: OutboxItem): void {
  const { outbox, whereabouts, views } = workbench;
  const { id, thread, machine, answer, content } = item;
  const isHere = machine === whereabouts.machine;
  const drafts = isHere ? workbench.drafts : whereabouts.draftsOn(machine);
  if (answer) {
    drafts.restore(thread, { ...content, text: String(answer.value) });
    outbox.send({ type: "discard", id });
  } else takeBack({ drafts, outbox }, { thread, id, view: isHere ? views.view(thread) : undefined, edit: true });
  open(workbench, item);
  focusComposer();
}

/** An answer that was refused, or a cancellation that came too late. Neither has a place in a transcript. */
function Failure({ item }: { item: OutboxItem }): ReactNode {
  const workbench = useWorkbench();
  const { id, answer, content, refusal } = item;
  return (
    <Callout
      level="warning"
      title={answer ? `Your answer “${content.text}” was not used` : `“${content.text}” could not be taken back`}
      actions={
        <>
          {answer?.typed && (
            <Button onClick={() => attempt(() => edit(workbench, item))}>Return to the composer</Button>
          )}
          <Button onClick={() => workbench.outbox.send({ type: "discard", id })}>Dismiss</Button>
        </>
      }
    >
      <p>{refusal}</p>
    </Callout>
  );
}

function Row({ item, label }: { item: OutboxItem; label: string }): ReactNode {
  const workbench = useWorkbench();
  const { outbox, whereabouts, list } = workbench;
  const { id, thread, machine, content, refusal } = item;
  const isHere = machine === whereabouts.machine;
  const title = useWatched(list, ({ rows }) => rows.find((row) => row.id === thread)?.title);
  const name = useWatched(
    isHere ? undefined : whereabouts.machines,
    (all) => all.find((one) => one.id === machine)?.name,
  );
  const place = isHere ? title : `on ${machine === undefined ? "this computer" : (name ?? "another machine")}`;
  return (
    <li>
      <button type="button" className="grow" onClick={() => open(workbench, item)}>
        <span className="cut">{titleOf(content.text)}</span>
        <span className="quiet">{[place, label].filter(Boolean).join(" · ")}</span>
      </button>
      {refusal !== undefined && (
        <IconButton
          needs="write"
          icon={RotateCw}
          label="Send again"
          onClick={() => outbox.send({ type: "retry", id })}
        />
      )}
      {isPrompt(item) && <IconButton icon={Pencil} label="Edit" onClick={() => attempt(() => edit(workbench, item))} />}
      <IconButton icon={Trash2} label="Discard" onClick={() => outbox.send({ type: "discard", id })} />
    </li>
  );
}

/** What this device has yet to deliver to the threads and machines that are not on screen. */
export default function UnsentElsewhere(): ReactNode {
  const { outbox, route, whereabouts } = useWorkbench();
  const { all } = useStore(outbox);
  const online = useConnection() === "online";
  const onScreen = useSelected(route, ({ id }) => id);
  const failures = all.filter((item) => !isPrompt(item) && item.refusal !== undefined);
  const rows = all.flatMap((item, index) => {
    const { thread, machine, cancelled, refusal } = item;
    if (cancelled || failures.includes(item) || (thread === onScreen && machine === whereabouts.machine)) return [];
    const earlier = all.slice(0, index).filter((other) => other.thread === thread);
    const state = localStateOf(item, earlier, online);
    return state === "sending" || state === "preparing" ? (
      []
    ) : (
      <Row key={item.id} item={item} label={labelOf({ state, refusal })} />
    );
  });
  return (
    <>
      {failures.map((item) => (
        <Failure key={item.id} item={item} />
      ))}
      {rows.length > 0 && (
        <Callout
          level="warning"
          icon={SendHorizontal}
          title={`${counted(rows.length, "unsent message")} in other threads`}
        >
          <ul className="unsent-list" aria-label="Unsent messages">
            {rows}
          </ul>
        </Callout>
      )}
    </>
  );
}
