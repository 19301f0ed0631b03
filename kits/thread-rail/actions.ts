// What the user can do to a thread, in its menu and in the palette.
import { AlarmClock, Archive, Check, Inbox, Mail, Pin, PinOff } from "lucide-react";
import type { ThreadRow } from "tau/kit";
import { format, ranked, type threadActions } from "tau/kit/view";
import { isUnread, shelfOf, snoozeChoices } from "./marks.ts";
import type { Mark, Shelf } from "./protocol.ts";
import { rail } from "./rail.ts";

const markOf = ({ id }: ThreadRow): Mark | undefined => rail.current.marks.byThread[id];
const shelved = (row: ThreadRow): Shelf["kind"] | undefined => shelfOf(row, markOf(row), Date.now())?.kind;

function shelve(given: ThreadRow, kind: Shelf["kind"], until?: number): Promise<void> {
  // The thread may have moved on while its menu was open.
  const { id, updatedAt, status } = rail.current.rows.all.find((row) => row.id === given.id) ?? given;
  const said = `The thread is ${kind}${until === undefined ? "" : ` until ${format.moment(until)}`}.`;
  return rail.current.change(id, { shelf: { kind, at: updatedAt, status, until } }, said);
}

export const ACTIONS: readonly Parameters<typeof threadActions.of>[0][] = [
  {
    id: "pin",
    title: "Pin",
    icon: Pin,
    available: (_, row) => !markOf(row)?.pinned && !shelved(row),
    run: (_, { id }) => rail.current.change(id, { pinned: true }, "The thread is pinned."),
  },
  {
    id: "unpin",
    title: "Unpin",
    icon: PinOff,
    available: (_, row) => markOf(row)?.pinned === true,
    run: (_, { id }) => rail.current.change(id, { pinned: false }, "The thread is no longer pinned."),
  },
  {
    id: "unread",
    title: "Mark as unread",
    icon: Mail,
    available: ({ route }, row) => route.current.id !== row.id && !isUnread(row, rail.current.marks, Date.now()),
    run: (_, { id }) => rail.current.change(id, { seen: 0 }, "The thread is unread."),
  },
  {
    id: "return",
    title: "Return to the list",
    icon: Inbox,
    available: (_, row) => shelved(row) !== undefined,
    run: (_, { id }) => rail.current.change(id, { shelf: null }, "The thread is back in the list."),
  },
  {
    id: "settle",
    title: "Settle",
    icon: Check,
    available: (_, row) => !shelved(row),
    run: (_, row) => shelve(row, "settled"),
  },
  {
    id: "snooze",
    title: "Snooze…",
    icon: AlarmClock,
    run: ({ commands }, row) =>
      commands.openPalette({
        title: "Snooze",
        rows: (_, query) =>
          ranked(
            snoozeChoices(Date.now()).map(({ label, until }) => ({
              id: label,
              label,
              note: format.moment(until),
              run: () => shelve(row, "snoozed", until),
            })),
            query,
          ),
      }),
  },
  {
    id: "archive",
    title: "Archive",
    icon: Archive,
    available: (_, row) => shelved(row) !== "archived",
    run: (_, row) => shelve(row, "archived"),
  },
];
