import { ChevronDown, TextSearch, X } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { Button, Menu, threadActions, useStore, useWorkbench, type Workbench } from "tau/kit/view";
import type { MenuEntry } from "../common/api.ts";
import { isShelf, type Listing } from "./arrange.ts";
import { rail } from "./rail.ts";
import { STOPS } from "./rows.tsx";

export const FILTER_ID = "thread-filter";

const LABELS: Record<Listing, string> = {
  projects: "By project",
  status: "By status",
  recent: "By last activity",
  snoozed: "Snoozed",
  settled: "Done",
  archived: "Archived",
};

export function listingMenu(): MenuEntry[] {
  const { listing } = rail.current;
  const entries = (Object.keys(LABELS) as Listing[]).map((id): MenuEntry => ({
    label: LABELS[id],
    checked: id === listing.current,
    run: () => listing.set(id),
  }));
  return entries.toSpliced(3, 0, "separator");
}

/** The thread actions that can run on several threads, each for those of the selected ones that it fits. */
export function selectionMenu(workbench: Workbench): MenuEntry[] {
  const { selection, threads } = rail.current;
  const selected = threads.filter(({ id }) => selection.current.has(id));
  const entries = workbench.registry.read(threadActions).flatMap((action) => {
    const { title, icon, danger, needs = "write", available, runOnSeveral } = action;
    const fitting = selected.filter((row) => runOnSeveral && available?.(workbench, row) !== false);
    const hint = fitting.length < selected.length ? `${fitting.length} of ${selected.length}` : undefined;
    const run = (): unknown => {
      selection.clear();
      return runOnSeveral?.(workbench, fitting);
    };
    return fitting.length > 0 ? [{ label: title, icon, danger, needs, hint, run }] : [];
  });
  return [
    ...entries.filter(({ danger }) => !danger),
    "separator",
    { label: "Select all", run: () => selection.selectAll() },
    ...entries.filter(({ danger }) => danger),
  ];
}

function SelectionBar({ count }: { count: number }): ReactNode {
  const workbench = useWorkbench();
  return (
    <div className="rail-head rail-selection hstack caption">
      <output className="grow">{count.toLocaleString()} selected</output>
      <Menu align="end" title={() => `${count} selected`} entries={() => selectionMenu(workbench)}>
        <Button look="ghost" aria-label="Actions for the selected threads">
          Actions
          <ChevronDown />
        </Button>
      </Menu>
      <Button icon={X} label="Clear the selection" onClick={() => rail.current.selection.clear()} />
    </div>
  );
}

function FilterField({ text }: { text: string }): ReactNode {
  const { composers } = useWorkbench();
  const { filter } = rail.current;
  const close = (): void => {
    filter.set(undefined);
    composers.focus();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Escape") close();
    else if (event.key === "ArrowDown" || event.key === "Enter") document.querySelector<HTMLElement>(STOPS)?.focus();
    else return;
    event.preventDefault();
  };
  return (
    <div className="rail-filter hstack">
      <TextSearch />
      <input
        id={FILTER_ID}
        className="grow"
        aria-label="Filter threads"
        placeholder="Title, project or status"
        autoComplete="off"
        // oxlint-disable-next-line jsx-a11y/no-autofocus -- The user has just asked for this field.
        autoFocus
        value={text}
        onChange={({ target }) => filter.set(target.value)}
        onKeyDown={onKeyDown}
      />
      <Button icon={X} label="Close the filter" onClick={close} />
    </div>
  );
}

/** What is above the list: how it is grouped and filtered, or what is selected. */
export function RailHead(): ReactNode {
  const { selection, filter } = rail.current;
  const [listing, text] = [useStore(rail.current.listing), useStore(filter)];
  const count = useStore(selection, ({ size }) => size);
  return (
    <>
      {count > 0 ? (
        <SelectionBar count={count} />
      ) : (
        <div className="rail-head hstack caption">
          <span className="grow">Threads</span>
          <Menu align="end" title={() => "Show threads"} entries={listingMenu}>
            <Button look="ghost" aria-label={`List: ${LABELS[listing]}`} data-shelf={isShelf(listing) || undefined}>
              {LABELS[listing]}
              <ChevronDown />
            </Button>
          </Menu>
          <Button
            icon={TextSearch}
            label="Filter the list"
            aria-pressed={text !== undefined}
            onClick={() => filter.set(text === undefined ? "" : undefined)}
          />
        </div>
      )}
      {text !== undefined && <FilterField text={text} />}
    </>
  );
}
