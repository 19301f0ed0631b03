import { Check, Star } from "lucide-react";
import type { ReactNode } from "react";
import { thinkingLabel } from "../format.ts";
import { useSlot } from "../hooks.ts";
import { usePhoneParts } from "../primitives/touch.ts";
import { BrandMark, RuntimeMark } from "./marks.tsx";
import { runtimeNotes } from "./slots.ts";
import { type RuntimeEntry, stateOfRuntime } from "./use-offerings.ts";

const FITTING_AGENTS = 8;

/** The focus stays in the search field, which refers to the highlighted option by its id. */
interface ColumnProps {
  id: string;
  hasCursor: boolean;
}

const reveal = (tab: HTMLElement | null): void => tab?.scrollIntoView({ block: "nearest" });

export function RuntimeColumn({
  id,
  hasCursor,
  runtimes,
  shown,
  show,
}: ColumnProps & { runtimes: readonly RuntimeEntry[]; shown?: string; show: (runtime?: string) => void }): ReactNode {
  const noteProviders = useSlot(runtimeNotes);
  // In a sheet, or with many agents, it scrolls, and the keyboard must be able to reach it.
  const tabIndex = usePhoneParts() || runtimes.length > FITTING_AGENTS ? 0 : undefined;
  return (
    <div
      id={id}
      className="model-rail"
      role="listbox"
      aria-label="Agents"
      tabIndex={tabIndex}
      data-cursor={hasCursor || undefined}
    >
      {[undefined, ...runtimes].map((runtime, index) => {
        const { ready = true, text } = runtime ? stateOfRuntime(runtime) : {};
        const notes = runtime ? noteProviders.flatMap((noteOn) => noteOn(runtime.id) ?? []) : [];
        const name = runtime ? [runtime.label, text, ...notes].join(", ") : "Pinned";
        return (
          <div
            key={runtime?.id ?? ""}
            id={`${id}-${index}`}
            ref={runtime?.id === shown ? reveal : undefined}
            className="option"
            role="option"
            aria-label={name}
            aria-selected={runtime?.id === shown}
            data-tooltip={!ready || notes.length > 0 ? name : undefined}
            data-unready={!ready || undefined}
            data-noted={notes.length > 0 || undefined}
            onClick={() => show(runtime?.id)}
          >
            {runtime ? <RuntimeMark runtime={runtime.id} /> : <Star />}
            <span className="cut">{runtime?.label ?? "Pinned"}</span>
          </div>
        );
      })}
    </div>
  );
}

interface ThinkingColumnProps extends ColumnProps {
  levels: readonly string[];
  cursor: number;
  current?: string;
  usual?: string;
  /** Why there is nothing to choose. */
  note: string;
  choose: (level: string) => void;
}

export function ThinkingColumn({
  id,
  hasCursor,
  levels,
  cursor,
  current,
  usual,
  note,
  choose,
}: ThinkingColumnProps): ReactNode {
  return (
    <div className="model-thinking">
      <div className="option-heading caption">Thinking</div>
      {levels.length === 0 ? (
        <p className="quiet">{note}</p>
      ) : (
        <div id={id} role="listbox" aria-label="Thinking" data-cursor={hasCursor || undefined}>
          {levels.map((level, index) => (
            <div
              key={level}
              id={`${id}-${index}`}
              className="option"
              role="option"
              aria-selected={hasCursor && index === cursor}
              onClick={() => choose(level)}
            >
              <span className="grow cut">
                {thinkingLabel(level)} {level === usual && <span className="option-note caption">default</span>}
              </span>
              {level === current && <Check role="img" aria-hidden={false} aria-label="in use" />}
            </div>
          ))}
        </div>
      )}
    </div>
  );
}

export function ProviderFilters({
  providers,
  chosen,
  choose,
}: {
  providers: ReadonlyMap<string, string>;
  chosen?: string;
  choose: (provider?: string) => void;
}): ReactNode {
  return (
    <div className="model-providers" role="group" aria-label="Providers">
      {[...providers].map(([id, name]) => (
        <button
          key={id}
          type="button"
          className="button button-ghost"
          aria-label={`Only ${name}`}
          aria-pressed={id === chosen}
          onClick={() => choose(id === chosen ? undefined : id)}
        >
          <BrandMark brand={id} />
          {name}
        </button>
      ))}
    </div>
  );
}
