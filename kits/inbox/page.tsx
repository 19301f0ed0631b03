import { Inbox } from "lucide-react";
import { type ReactNode, useEffect, useLayoutEffect, useRef } from "react";
import { counted } from "tau/kit";
import { Button, Callout, Empty, Skeleton, useLock, useStore, useWorkbench } from "tau/kit/view";
import { dismiss } from "./actions.ts";
import { Details } from "./details.tsx";
import { type HostInbox, hostInboxes, inboxEntries, type InboxEntry, openEntry } from "./entries.ts";
import { follower } from "./follow.ts";
import { KEY_HINTS, onInboxKey } from "./keys.ts";
import "./page.css";
import { Summary } from "./summary.tsx";
import { useOpenEntry } from "./use-open-entry.ts";

/** The list is drawn this far past the open entry. */
const DRAWN_AHEAD = 100;

function Item({ entry, isOpen, moveOn }: { entry: InboxEntry; isOpen: boolean; moveOn: () => void }): ReactNode {
  const workbench = useWorkbench();
  const item = useRef<HTMLLIElement>(null);
  const question = entry.question?.id;
  useLayoutEffect(() => {
    const [element, page] = [item.current, item.current?.closest(".inbox-page")];
    if (!isOpen || !element || !page) return;
    // A long command or diff is shown from its first line.
    element.scrollIntoView({ block: element.offsetHeight > page.clientHeight ? "start" : "nearest" });
    const isElsewhere = document.activeElement !== document.body && !page.contains(document.activeElement);
    if (!isElsewhere) element.querySelector("button")?.focus({ preventScroll: true });
  }, [isOpen, question]);
  const dismissAndMoveOn = (): void => {
    dismiss(workbench, entry);
    moveOn();
  };
  return (
    <li ref={item} className="inbox-item" data-open={isOpen || undefined}>
      <button type="button" className="inbox-head" aria-expanded={isOpen} onClick={() => openEntry.set(entry.key)}>
        <Summary entry={entry} withDetail={!isOpen} />
      </button>
      {isOpen && <Details entry={entry} dismiss={dismissAndMoveOn} />}
    </li>
  );
}

function Problem({ host: { machineName, problem, items } }: { host: HostInbox }): ReactNode {
  const subject = machineName === undefined ? "The inbox" : `The inbox on ${machineName}`;
  return (
    problem !== undefined && (
      <Callout
        level={machineName === undefined ? "error" : "warning"}
        title={`${subject} ${items ? "may be out of date" : "could not be loaded"}`}
        text={problem}
        actions={machineName === undefined && <Button onClick={follower.current.retry}>Try again</Button>}
      />
    )
  );
}

export default function InboxPage(): ReactNode {
  const workbench = useWorkbench();
  const [hosts, entries, lock] = [useStore(hostInboxes), useStore(inboxEntries), useLock()];
  const { openKey, hasLostQuestion, moveOn } = useOpenEntry();
  const at = entries.findIndex(({ key }) => key === openKey);
  const page = useRef<HTMLDivElement>(null);
  const takeFocus = (): void =>
    (page.current?.querySelector<HTMLElement>("[data-open] .inbox-head") ?? page.current)?.focus({
      preventScroll: true,
    });
  useEffect(takeFocus, []);
  // The focused entry may have been the last one.
  useEffect(() => {
    if (document.activeElement === document.body) takeFocus();
  });

  const finished = entries.filter(({ reason, readOnly }) => reason === "done" && !readOnly && lock === undefined);
  const dismissFinished = (): void => finished.forEach((entry) => dismiss(workbench, entry));
  const step = (by: number): void => openEntry.set(entries[Math.max(at + by, 0)]?.key ?? openKey);
  const drawn = entries.slice(0, Math.max(at, 0) + DRAWN_AHEAD);
  const [here] = hosts;
  return (
    <>
      <div
        ref={page}
        className="inbox-page"
        tabIndex={-1}
        data-default-focus
        onKeyDown={(event) => onInboxKey(event, { step, dismissFinished })}
      >
        <div className="column vstack">
          {hosts.map((host) => (
            <Problem key={host.machine ?? ""} host={host} />
          ))}
          {entries.length > 0 ? (
            <>
              {hasLostQuestion && (
                <Callout
                  level="info"
                  title="The question that you had open is no longer waiting"
                  text="It was answered elsewhere, or has expired. Choose an item to continue."
                />
              )}
              <div className="inbox-bar hstack caption">
                <output className="grow">{counted(entries.length, "thread")} waiting for you</output>
                {finished.length > 1 && (
                  <Button look="ghost" tooltip="Shift+E" onClick={dismissFinished}>
                    Dismiss all finished
                  </Button>
                )}
              </div>
              <ul aria-label="Inbox">
                {drawn.map((entry) => (
                  <Item key={entry.key} entry={entry} isOpen={entry.key === openKey} moveOn={moveOn} />
                ))}
              </ul>
              {drawn.length < entries.length && (
                <Button look="ghost" onClick={() => openEntry.set(entries[drawn.length]?.key)}>
                  Show more
                </Button>
              )}
            </>
          ) : here?.items ? (
            <Empty icon={Inbox} title="Nothing is waiting for you">
              Approvals, questions, failures and finished work from all your projects appear here.
            </Empty>
          ) : (
            here?.problem === undefined && <Skeleton label="Loading the inbox" lines={5} />
          )}
        </div>
      </div>
      {entries.length > 0 && (
        <p className="inbox-keys hstack caption">
          {KEY_HINTS.map(([keys, action]) => (
            <span key={keys}>
              <kbd>{keys}</kbd> {action}
            </span>
          ))}
        </p>
      )}
    </>
  );
}
