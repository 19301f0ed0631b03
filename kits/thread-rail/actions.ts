// What the user can do to a thread or to the selected ones, in their menus and in the palette.
import { AlarmClock, Archive, Check, Mail, MailOpen, Pin, PinOff, Undo2 } from "lucide-react";
import { format, ranked, type threadActions } from "tau/kit/view";
import type { ThreadRow } from "../common/api.ts";
import { activeAt, isUnread, shelfOf, snoozeChoices } from "./marks.ts";
import type { Mark, Shelf } from "./protocol.ts";
import { rail } from "./rail.ts";

type Action = Parameters<typeof threadActions.of>[0];
type Rows = readonly ThreadRow[];

const markOf = ({ id }: ThreadRow): Mark | undefined => rail.current.marks.byThread[id];
const shelved = (row: ThreadRow): Shelf["kind"] | undefined => shelfOf(row, markOf(row), Date.now())?.kind;
const unread = (row: ThreadRow): boolean => isUnread(row, rail.current.marks, Date.now());

/** `state` completes the sentence "The thread is …". */
function mark(given: Rows, state: string, changesOf: (row: ThreadRow) => Mark): Promise<void> {
  // A thread may have moved on while the menu was open.
  const latest = new Map(rail.current.rows.all.map((row) => [row.id, row]));
  const changes = new Map(given.map((row) => [row.id, changesOf(latest.get(row.id) ?? row)]));
  const subject = given.length === 1 ? "The thread is" : `${given.length.toLocaleString()} threads are`;
  return rail.current.change(changes, `${subject} ${state}.`);
}

function shelve(rows: Rows, kind: Shelf["kind"], state: string, until?: number): Promise<void> {
  return mark(rows, state, ({ updatedAt, status }) => ({ shelf: { kind, at: updatedAt, status, until } }));
}

const FOR_SEVERAL: readonly (Omit<Action, "run"> & Required<Pick<Action, "runOnSeveral">>)[] = [
  {
    id: "pin",
    title: "Pin",
    icon: Pin,
    available: (_, row) => !markOf(row)?.pinned && !shelved(row),
    runOnSeveral: (_, rows) => mark(rows, "pinned", () => ({ pinned: true })),
  },
  {
    id: "unpin",
    title: "Unpin",
    icon: PinOff,
    available: (_, row) => markOf(row)?.pinned === true,
    runOnSeveral: (_, rows) => mark(rows, "no longer pinned", () => ({ pinned: false })),
  },
  {
    id: "read",
    title: "Mark as read",
    icon: MailOpen,
    available: (_, row) => unread(row),
    runOnSeveral: (_, rows) =>
      mark(rows, "marked as read", (row) => ({ seen: activeAt(row, markOf(row), Date.now()) })),
  },
  {
    id: "unread",
    title: "Mark as unread",
    icon: Mail,
    available: ({ route }, row) => route.current.id !== row.id && !unread(row),
    runOnSeveral: (_, rows) => mark(rows, "marked as unread", () => ({ seen: 0 })),
  },
  {
    id: "return",
    title: "Move back to the list",
    icon: Undo2,
    available: (_, row) => shelved(row) !== undefined,
    runOnSeveral: (_, rows) => mark(rows, "back in the list", () => ({ shelf: null })),
  },
  {
    id: "settle",
    title: "Mark as done",
    icon: Check,
    available: (_, row) => !shelved(row),
    runOnSeveral: (_, rows) => shelve(rows, "settled", "marked as done"),
  },
  {
    id: "snooze",
    title: "Snooze…",
    icon: AlarmClock,
    runOnSeveral: ({ commands }, rows) =>
      commands.openPalette({
        title: "Snooze",
        rows: (_, query) =>
          ranked(
            snoozeChoices(Date.now()).map(({ label, until }) => ({
              id: label,
              label,
              note: format.moment(until),
              run: () => shelve(rows, "snoozed", `snoozed until ${format.moment(until)}`, until),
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
    runOnSeveral: (_, rows) => shelve(rows, "archived", "archived"),
  },
];

export const ACTIONS: readonly Action[] = FOR_SEVERAL.map((action) => ({
  ...action,
  run: (workbench, row) => action.runOnSeveral(workbench, [row]),
}));
