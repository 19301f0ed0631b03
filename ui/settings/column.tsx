import { ArrowLeft, Search } from "lucide-react";
import { type KeyboardEvent, type ReactNode, type RefObject, useEffect, useId, useState } from "react";
import { moved } from "../../machines/client/models/picker-keys.ts";
import { ranked } from "../../machines/client/search/text-match.ts";
import { useSlot } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { isForInputMethod } from "../primitives/input-method.ts";
import { useWorkbench } from "../workbench.ts";
import { groupsOf } from "./outline.ts";
import { useSettingsIndex } from "./search-index.ts";
import { settingsPages } from "./slots.ts";

/** The Back button, the search field, and the list of pages or of search results. */
export function SettingsColumn({
  current,
  field,
  isMain,
}: {
  current?: string;
  field: RefObject<HTMLInputElement | null>;
  /** It is one of a phone's main pages, over the bottom navigation. */
  isMain: boolean;
}): ReactNode {
  const { navigation } = useWorkbench();
  const id = useId();
  const groups = groupsOf(useSlot(settingsPages).filter(({ mainOnPhone }) => !(isMain && mainOnPhone)));
  const pages = groups.flatMap((group) => group.pages);
  const index = useSettingsIndex();
  const [query, setQuery] = useState("");
  const [cursor, setCursor] = useState(0);
  const found = query.trim() === "" ? undefined : ranked(index, query);
  useEffect(() => {
    document.getElementById(`${id}-${cursor}`)?.scrollIntoView({ block: "nearest" });
  }, [id, cursor]);
  const search = (typed: string): void => {
    setQuery(typed);
    setCursor(0);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const entry = found?.[cursor];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (isForInputMethod(event.nativeEvent)) return;
    if (event.key === "Escape" && query !== "") search("");
    else if (step && entry) setCursor(moved(cursor, step, found.length));
    else if (step && !found)
      navigation.openSettings(
        pages[
          moved(
            pages.findIndex((page) => page.id === current),
            step,
            pages.length,
          )
        ]?.id,
      );
    else if (event.key === "Enter" && entry) navigation.openSettings(entry.page, entry.row);
    else return;
    event.preventDefault();
  };

  return (
    <nav className="settings-column" aria-label="Settings">
      <div className="settings-head hstack">
        {!isMain && (
          <Button
            icon={ArrowLeft}
            label="Back"
            tooltip="Back to the workbench"
            onClick={() => navigation.closeSettings()}
          />
        )}
        <h1>Settings</h1>
      </div>
      <label className="search-field hstack">
        <Search />
        <input
          ref={field}
          role="combobox"
          aria-label="Search settings"
          aria-expanded={Boolean(found?.length)}
          aria-controls={found?.length ? id : undefined}
          aria-activedescendant={found?.[cursor] && `${id}-${cursor}`}
          autoComplete="off"
          spellCheck={false}
          maxLength={200}
          placeholder="Search"
          value={query}
          onChange={({ target }) => search(target.value)}
          onKeyDown={onKeyDown}
        />
        <kbd aria-hidden>/</kbd>
      </label>
      {found?.length === 0 ? (
        <output className="picker-empty">No settings found.</output>
      ) : found ? (
        <div id={id} className="settings-list stack" role="listbox" aria-label="Search results" tabIndex={-1}>
          {found.map(({ page, row, label, place }, at) => (
            <div
              key={`${page} ${row}`}
              id={`${id}-${at}`}
              className="option"
              role="option"
              aria-selected={at === cursor}
              onClick={() => {
                setCursor(at);
                navigation.openSettings(page, row);
              }}
            >
              <span className="option-lines">
                <span className="cut">{label}</span>
                <span className="option-note caption">{place}</span>
              </span>
            </div>
          ))}
        </div>
      ) : (
        <div className="settings-list stack">
          {groups.map(({ heading, pages: members }) => (
            <div key={heading} className="settings-group stack" role="group" aria-label={`${heading} pages`}>
              <p aria-hidden>{heading}</p>
              {members.map(({ id: page, title, icon }) => (
                <Button
                  key={page}
                  look="ghost"
                  icon={icon}
                  aria-current={page === current ? "page" : undefined}
                  onClick={() => navigation.openSettings(page)}
                >
                  {title}
                </Button>
              ))}
            </div>
          ))}
        </div>
      )}
    </nav>
  );
}
