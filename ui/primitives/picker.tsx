import { Search } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { isForInputMethod } from "./input-method.ts";
import { attempt } from "./toasts.tsx";
import { isTouchScreen } from "./touch.ts";

/** One row of a `Picker`. */
export interface Choice {
  readonly key: string;
  readonly content: ReactNode;
  /** Starts a section. */
  readonly heading?: string;
  /** It, or a choice above it, may yet be replaced. */
  readonly stale?: boolean;
  /** It only looks disabled. Its `choose` still runs, and gives the reason. */
  readonly disabled?: boolean;
  readonly choose: () => unknown;
  /** What Tab puts into the field. */
  readonly completion?: string;
}

export interface PickerProps {
  label: string;
  placeholder: string;
  query: string;
  onQuery: (query: string) => void;
  /** Backspace in an empty field. */
  onBack?: () => void;
  choices: readonly Choice[];
  /** The choices are still those of an earlier query. Enter then waits for the new ones. */
  stale?: boolean;
  /** The choice that the cursor starts on; else the first. */
  startOn?: string;
  /** Shown in place of an empty list. */
  empty: ReactNode;
  footer?: ReactNode;
}

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 };

/** A search field over a list of any length. The focus stays in the field. */
export function Picker({
  label,
  placeholder,
  query,
  onQuery,
  onBack,
  choices,
  stale: allStale,
  startOn,
  empty,
  footer,
}: PickerProps): ReactNode {
  const id = useId();
  const list = useRef<VirtualizerHandle>(null);
  const enteredEarly = useRef<{ query: string; pointed?: string }>(undefined);
  const [cursor, setCursor] = useState<{ query: string; key: string; byPointer?: boolean }>();
  const pointed = cursor?.query === query ? cursor.key : undefined;
  const wanted = pointed ?? (query === "" ? startOn : undefined);
  const active = Math.max(
    0,
    choices.findIndex(({ key }) => key === wanted),
  );
  const current = choices[active];
  const stale = allStale || current?.stale;
  const byPointer = cursor?.query === query && cursor.byPointer;
  useEffect(() => {
    if (!byPointer && choices.length > 0) list.current?.scrollToIndex(active, { align: "nearest" });
  }, [active, byPointer, choices.length]);
  useEffect(() => {
    const entered = enteredEarly.current;
    if (stale || !entered) return;
    enteredEarly.current = undefined;
    // That Enter was meant for the row that the cursor was on then.
    if (entered.query !== query || entered.pointed !== pointed || (pointed && pointed !== current?.key)) return;
    // This runs later, since a choice may render synchronously, which is not allowed in an effect.
    if (current) queueMicrotask(() => attempt(current.choose));
  });

  const onKeyDown = (event: KeyboardEvent): void => {
    const step = STEPS[event.key];
    if (isForInputMethod(event.nativeEvent)) return;
    if (event.key === "Enter" && stale) enteredEarly.current = { query, pointed };
    else if (event.key === "Backspace" && query === "" && onBack && !event.repeat) onBack();
    else if (!current) return;
    else if (step) {
      const next =
        Math.abs(step) === 1
          ? (active + step + choices.length) % choices.length
          : Math.max(0, Math.min(choices.length - 1, active + step));
      setCursor({ query, key: choices[next]?.key ?? "" });
    } else if (event.key === "Enter") attempt(current.choose);
    else if (event.key === "Tab" && !event.shiftKey && current.completion !== undefined && current.completion !== query)
      onQuery(current.completion);
    else return;
    event.preventDefault();
  };

  return (
    <div className="picker">
      <div className="picker-field hstack">
        <Search />
        <input
          autoFocus={!isTouchScreen()}
          role="combobox"
          aria-label={label}
          aria-expanded={choices.length > 0}
          aria-controls={id}
          aria-activedescendant={current && `${id}-${active}`}
          autoComplete="off"
          spellCheck={false}
          maxLength={1000}
          placeholder={placeholder}
          value={query}
          onChange={(event) => onQuery(event.target.value)}
          onKeyDown={onKeyDown}
        />
      </div>
      {current ? (
        <div
          id={id}
          className="picker-list"
          role="listbox"
          aria-label={label}
          tabIndex={-1}
          onMouseDown={(event) => event.preventDefault()}
        >
          <Virtualizer ref={list} data={choices} keepMounted={[active]}>
            {({ key, heading, content, disabled, choose }, index) => (
              <div key={key}>
                {heading && (
                  <div className="option-heading caption" aria-hidden>
                    {heading}
                  </div>
                )}
                <div
                  id={`${id}-${index}`}
                  className="option"
                  role="option"
                  aria-selected={index === active}
                  aria-posinset={index + 1}
                  aria-setsize={choices.length}
                  onPointerMove={() => index !== active && setCursor({ query, key, byPointer: true })}
                  aria-disabled={disabled || undefined}
                  onClick={() => attempt(choose)}
                >
                  {content}
                </div>
              </div>
            )}
          </Virtualizer>
        </div>
      ) : (
        <output className="picker-empty">{empty}</output>
      )}
      {footer && <div className="picker-footer caption">{footer}</div>}
    </div>
  );
}
