import { Check } from "lucide-react";
import type { MouseEvent, ReactNode } from "react";
import { Button, format, Swipeable, useStore, useWorkbench } from "tau/kit/view";
import { dismiss, openInInbox } from "./actions.ts";
import { inboxEntries, type InboxEntry, openThreadOn, PAGE } from "./entries.ts";
import "./section.css";
import { Summary } from "./summary.tsx";

const SHOWN_ENTRIES = 3;

/** A question opens in the inbox, where it can be answered. Anything else opens its thread. */
function Row({ entry }: { entry: InboxEntry }): ReactNode {
  const workbench = useWorkbench();
  const { machine, threadId, key, reason, title, readOnly } = entry;
  const open = (event: MouseEvent): void => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    if (reason === "question") openInInbox(workbench, key);
    else openThreadOn(workbench, machine, threadId);
  };
  const run = reason === "question" || readOnly ? undefined : () => dismiss(workbench, entry);
  return (
    <Swipeable action={run && { title: "Dismiss", icon: Check, run }}>
      <div className="inbox-row">
        <a href={workbench.whereabouts.addressOn(machine, { thread: threadId })} draggable={false} onClick={open}>
          <Summary entry={entry} />
        </a>
        {run && (
          <Button
            icon={Check}
            needs="write"
            label={`Dismiss: ${format.title(title)}`}
            tooltip="Dismiss"
            onClick={run}
          />
        )}
      </div>
    </Swipeable>
  );
}

/** The most urgent entries, at the top of the sidebar. What the main area shows already is left out. */
export default function InboxSection(): ReactNode {
  const workbench = useWorkbench();
  const { id, page } = useStore(workbench.route);
  const entries = useStore(inboxEntries).filter(
    ({ machine, threadId }) => threadId !== id || machine !== workbench.whereabouts.machine,
  );
  if (entries.length === 0 || page === PAGE) return null;
  const [shown, others] = [entries.slice(0, SHOWN_ENTRIES), entries.slice(SHOWN_ENTRIES)];
  return (
    <nav className="inbox-section" aria-label="Inbox">
      <div className="inbox-section-head hstack caption">
        <span className="grow">Waiting for you</span>
        {others.length > 0 && (
          <Button look="ghost" onClick={() => openInInbox(workbench, others[0]?.key)}>
            {others.length} more
          </Button>
        )}
      </div>
      {shown.map((entry) => (
        <Row key={entry.key} entry={entry} />
      ))}
    </nav>
  );
}
