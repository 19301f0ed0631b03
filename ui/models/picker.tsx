import { Search } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from "react";
import type { VirtualizerHandle } from "virtua";
import { type Offering, offeringKey } from "../../machines/client/models/offerings.ts";
import { type Column, moved, pickerAction, type PickerAction } from "../../machines/client/models/picker-keys.ts";
import { type PickerRow, pickerRows, type PickerView } from "../../machines/client/models/picker-rows.ts";
import { chordOfEvent } from "../keys/use-shortcuts.ts";
import { Button } from "../primitives/button.tsx";
import { Popover } from "../primitives/popover.tsx";
import { Region } from "../primitives/region.tsx";
import { isTouchScreen } from "../primitives/touch.ts";
import { runtimeCardRows } from "../settings/slots.ts";
import { useWorkbench } from "../workbench.ts";
import { toggleFavourite } from "./choosing.ts";
import { ProviderFilters, RuntimeColumn, ThinkingColumn } from "./columns.tsx";
import { detailsOf } from "./describe.ts";
import { RouteMarks } from "./marks.tsx";
import { ModelList, NothingListed } from "./model-list.tsx";
import { ModelRow } from "./model-row.tsx";
import "./picker.css";
import { usePickerModels } from "./use-picker-models.ts";
import { ViewMenu } from "./view-menu.tsx";

export interface ModelPickerProps {
  anchor: Element;
  side: "top" | "bottom";
  column?: Column;
  project?: string;
  runtime: string;
  /** Offers this runtime alone. */
  only?: boolean;
  model?: string;
  thinking?: string;
  /** Offerings that were added with Shift, and how to add one. */
  selection?: { keys: readonly string[]; toggle(offering: Offering): void };
  onRuntime?: (runtime: string) => void;
  /** Returns whether a thinking level can still be chosen for it here. */
  onModel: (offering: Offering) => boolean;
  onThinking: (level: string) => void;
  /** After a choice has closed the picker. */
  onChosen?: () => void;
}

const SHOWN_RECENT = 3;
const AUTO = "auto";
const NONE: readonly string[] = [];

/** Runtimes, their models and the thinking levels, under one search field that keeps the keyboard. */
export function ModelPicker(props: ModelPickerProps): ReactNode {
  const { anchor, side, project, only, selection } = props;
  const workbench = useWorkbench();
  const { close } = workbench.overlay;
  const id = useId();
  const field = useRef<HTMLInputElement>(null);
  const list = useRef<VirtualizerHandle>(null);

  const [view, setView] = useState<PickerView>({
    runtime: props.runtime,
    query: "",
    sort: "relevance",
    billing: "any",
    abilities: [],
    showHidden: false,
    unfolded: [],
  });
  const { runtimes, offerings, byKey, favourites, recent, hide, refresh } = usePickerModels(
    project,
    only ? props.runtime : undefined,
    view.sort === "newest",
  );
  const inUse = props.model === undefined ? undefined : byKey.get(offeringKey(props.runtime, props.model));
  const offered = inUse?.model.thinkingLevels ?? NONE;
  // While none of the model's levels is chosen, the agent decides. That has a row, so that Enter changes nothing.
  const thinking = offered.find((level) => level === props.thinking) ?? AUTO;
  const levels = offered.length === 0 || offered.includes(thinking) ? offered : [AUTO, ...offered];

  const [column, setColumn] = useState(props.column ?? "models");
  const [cursor, setCursor] = useState<{ key: string; index: number; byPointer?: boolean }>();
  const [levelCursor, setLevelCursor] = useState<string>();
  const change = (changes: Partial<PickerView>): void => {
    setView({ ...view, ...changes });
    setCursor(undefined);
  };

  const searching = view.query.trim() !== "";
  const lastChosen = inUse?.runtime === view.runtime ? inUse : recent.find(({ runtime }) => runtime === view.runtime);
  const rows = pickerRows(offerings, view, { favourites, inUse: lastChosen ? [lastChosen.key] : [] });
  const choosable = rows.filter((row) => row.type !== "heading");
  const found = choosable.findIndex(
    ({ key }) => key === (cursor?.key ?? (searching || view.sort !== "relevance" ? undefined : lastChosen?.key)),
  );
  const at = found >= 0 ? found : Math.min(cursor?.index ?? 0, choosable.length - 1);
  const current = choosable[at];
  const currentIndex = current ? rows.indexOf(current) : -1;
  const levelAt = Math.max(0, levels.indexOf(levelCursor ?? thinking));
  const shownRuntime = runtimes.find((runtime) => runtime.id === view.runtime);
  const railAt = shownRuntime ? runtimes.indexOf(shownRuntime) + 1 : 0;
  const own = offerings.filter(({ runtime }) => runtime === view.runtime);
  const providers = new Map(own.map(({ model, providerName }) => [model.provider, providerName]));
  useEffect(() => {
    if (currentIndex >= 0 && !cursor?.byPointer)
      list.current?.scrollToIndex(at === 0 ? 0 : currentIndex, { align: "nearest" });
  }, [at, currentIndex, cursor, view]);

  const finish = (): void => {
    close();
    props.onChosen?.();
  };
  const take = (offering: Offering, { quickly = false } = {}): void => {
    const hasThinkingLevels = props.onModel(offering) && offering.model.thinkingLevels.length > 1;
    if (quickly || !hasThinkingLevels || offering === inUse) return finish();
    setCursor({ key: offering.key, index: at });
    setLevelCursor(undefined);
    setColumn("thinking");
  };
  const choose = (row: PickerRow, withShift: boolean): void => {
    if (row.type === "fold") {
      setView({ ...view, unfolded: [...view.unfolded, row.key] });
      setCursor({ key: "", index: choosable.indexOf(row) });
    } else if (row.type === "model" && withShift && selection) selection.toggle(row.offering);
    else if (row.type === "model") take(row.offering);
  };
  const chooseLevel = (level: string): void => {
    if (offered.includes(level)) props.onThinking(level);
    finish();
  };
  const showRuntime = (runtime?: string): void => change({ runtime, query: "", provider: undefined, unfolded: [] });
  const pickRuntime = (runtime?: string): void => {
    showRuntime(runtime);
    setColumn("models");
    if (runtime && offerings.some((offering) => offering.runtime === runtime)) props.onRuntime?.(runtime);
  };
  const pin = (offering: Offering): void => {
    setCursor({ key: offering.key, index: at });
    toggleFavourite(workbench, offering);
  };
  const leaveFor = (page: string): void => {
    close();
    workbench.navigation.openSettings(page);
  };

  const perform = (action: PickerAction): void => {
    const offering = column === "models" && current?.type === "model" ? current.offering : undefined;
    if (action.type === "column") setColumn(action.to);
    else if (action.type === "runtime" || (action.type === "move" && column === "runtimes"))
      showRuntime(runtimes[moved(railAt, action.by, runtimes.length + 1) - 1]?.id);
    else if (action.type === "move" && column === "thinking")
      setLevelCursor(levels[moved(levelAt, action.by, levels.length)]);
    else if (action.type === "move") {
      const index = moved(at, action.by, choosable.length);
      setCursor({ key: choosable[index]?.key ?? "", index: index || 0 });
    } else if (action.type === "favourite") {
      const favourite = favourites.flatMap((key) => byKey.get(key) ?? [])[action.index];
      if (favourite) take(favourite, { quickly: true });
    } else if (action.type === "pin" || action.type === "hide") {
      if (offering) (action.type === "pin" ? pin : hide)(offering);
    } else if (column === "runtimes") pickRuntime(view.runtime);
    else if (column === "thinking") chooseLevel(levels[levelAt] ?? AUTO);
    else if (current) choose(current, action.type === "select");
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    // The menu is drawn elsewhere, but its keys bubble here.
    if (!event.currentTarget.contains(event.target as Node) || event.defaultPrevented) return;
    const { selectionStart, selectionEnd, value = "" } = field.current ?? {};
    const place = {
      column,
      hasLevels: levels.length > 0,
      atStart: selectionEnd === 0,
      atEnd: selectionStart === value.length,
    };
    const action = pickerAction(chordOfEvent(event.nativeEvent) ?? "", place);
    const pressesButton = event.target !== field.current && (event.key === "Enter" || event.key === " ");
    if (pressesButton || (!action && event.key.length > 1)) return;
    field.current?.focus();
    if (!action) return;
    event.preventDefault();
    perform(action);
  };

  const under = { runtimes: railAt, models: currentIndex, thinking: levelAt }[column];
  const marks = searching || !shownRuntime ? "route" : providers.size > 1 ? "provider" : "none";
  return (
    <Popover title="Model" anchor={anchor} side={side} className="model-popover">
      <div className="model-picker vstack" onKeyDown={onKeyDown}>
        <div className="picker-field hstack">
          <Search />
          <input
            ref={field}
            autoFocus={!isTouchScreen()}
            role="combobox"
            aria-label="Search models"
            aria-expanded
            aria-controls={`${id}-${column === "models" && !current ? "runtimes" : column}`}
            aria-activedescendant={under >= 0 ? `${id}-${column}-${under}` : undefined}
            autoComplete="off"
            spellCheck={false}
            maxLength={200}
            placeholder="Search models"
            value={view.query}
            onChange={({ target }) => {
              change({ query: target.value });
              setColumn("models");
            }}
          />
          <ViewMenu
            view={view}
            change={(changes) => {
              change(changes);
              if (!isTouchScreen()) field.current?.focus();
            }}
            refresh={refresh}
            addProvider={() => leaveFor("providers")}
          />
        </div>
        <div className="model-columns" onMouseDown={(event) => event.preventDefault()}>
          <RuntimeColumn
            id={`${id}-runtimes`}
            hasCursor={column === "runtimes"}
            runtimes={runtimes}
            shown={view.runtime}
            show={pickRuntime}
          />
          <div className="model-list">
            {providers.size > 1 && (!searching || view.provider !== undefined) && (
              <ProviderFilters
                providers={providers}
                chosen={view.provider}
                choose={(provider) => change({ provider })}
              />
            )}
            {current ? (
              <ModelList
                id={`${id}-models`}
                hasCursor={column === "models"}
                list={list}
                rows={rows}
                current={current}
                point={(row) => setCursor({ key: row.key, index: choosable.indexOf(row), byPointer: true })}
                choose={choose}
              >
                {(row) => (
                  <ModelRow
                    row={row}
                    marks={marks}
                    current={row.key === inUse?.key}
                    favourite={favourites.includes(row.key)}
                    selected={selection?.keys.includes(row.key) ?? false}
                    pin={pin}
                    hide={hide}
                  />
                )}
              </ModelList>
            ) : (
              <NothingListed
                runtime={shownRuntime}
                searching={searching}
                setUp={() => leaveFor(shownRuntime?.catalog?.program ? `providers/${shownRuntime.id}` : "providers")}
              />
            )}
            {shownRuntime && !searching && (
              <Region slot={runtimeCardRows} place="picker" props={{ runtime: shownRuntime }} />
            )}
          </div>
          <ThinkingColumn
            id={`${id}-thinking`}
            hasCursor={column === "thinking"}
            levels={levels}
            cursor={levelAt}
            current={thinking}
            usual={runtimes.find((runtime) => runtime.id === props.runtime)?.catalog?.defaultThinking}
            note={inUse ? `${inUse.model.name} has no thinking levels.` : "Choose a model first."}
            choose={chooseLevel}
          />
        </div>
        <p className="picker-footer model-details cut caption">
          {current?.type === "model" && detailsOf(current.offering)}
        </p>
        <div className="picker-footer model-recent hstack caption">
          {recent.length > 0 && <span>Recent</span>}
          {recent.slice(0, SHOWN_RECENT).map((offering) => (
            <Button key={offering.key} look="pill" onClick={() => take(offering, { quickly: true })}>
              <RouteMarks runtime={offering.runtime} model={offering.model} />
              <span className="cut">{offering.model.name}</span>
            </Button>
          ))}
          <span className="grow" />
          <Button look="ghost" onClick={() => leaveFor("models")}>
            Pin models…
          </Button>
        </div>
      </div>
    </Popover>
  );
}
