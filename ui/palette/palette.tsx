import { ArrowLeft, ChevronRight, Settings2 } from "lucide-react";
import { type ReactNode, useLayoutEffect, useMemo, useState } from "react";
import { paletteResults, type Section } from "../../machines/client/search/palette-results.ts";
import { messageOf } from "../../machines/protocol/refusal.ts";
import { lockOf } from "../access.ts";
import { useSlot, useWatched } from "../hooks.ts";
import { chordIn, useBindings } from "../keys/live-bindings.ts";
import { Button } from "../primitives/button.tsx";
import { Dialog } from "../primitives/dialog.tsx";
import { type Choice, Picker } from "../primitives/picker.tsx";
import { toast } from "../primitives/toasts.tsx";
import { useSettingsIndex } from "../settings/search-index.ts";
import { type Command, commands } from "../slots.ts";
import { useWorkbench } from "../workbench.ts";
import { type PaletteMenu, type PaletteRow, paletteSources } from "./slots.ts";

interface Answer {
  readonly query: string;
  readonly rows: readonly PaletteRow[];
  readonly error?: string;
}

/** Queries each source. Its old rows stay until new ones arrive, and a slow or failing source blocks no other. */
function useSections(
  sources: readonly PaletteMenu[],
  query: string,
  /** Asks again when this changes. */
  revision: unknown,
): { sections: (Section<PaletteRow> & { pending: boolean })[]; errors: string[] } {
  const workbench = useWorkbench();
  const [answers, setAnswers] = useState<ReadonlyMap<PaletteMenu, Answer>>(new Map());
  useLayoutEffect(() => {
    const asking = new AbortController();
    for (const source of sources) {
      const answer = (rows: readonly PaletteRow[], error?: string): unknown =>
        asking.signal.aborted || setAnswers((earlier) => new Map(earlier).set(source, { query, rows, error }));
      Promise.try(() => source.rows(workbench, query.trim(), asking.signal)).then(answer, (error: unknown) =>
        answer([], `${source.title}: ${messageOf(error)}`),
      );
    }
    return () => asking.abort();
  }, [workbench, sources, query, revision]);
  return {
    sections: sources.map((source) => {
      const answer = answers.get(source);
      return { title: source.title, rows: answer?.rows ?? [], pending: answer?.query !== query };
    }),
    errors: sources.flatMap((source) => answers.get(source)?.error ?? []),
  };
}

function Marked({ text, query }: { text: string; query: string }): ReactNode {
  return text
    .split(new RegExp(`(${RegExp.escape(query)})`, "i"))
    .map((part, index) => (index % 2 === 1 ? <mark key={index}>{part}</mark> : part));
}

/** A line that is cut on either side of its first match, so that the match shows at any width. */
function Excerpt({ text, query }: { text: string; query: string }): ReactNode {
  const at = text.search(new RegExp(RegExp.escape(query), "i"));
  if (query === "" || at < 0) return <span className="cut quiet">{text}</span>;
  const end = at + query.length;
  return (
    <span className="option-excerpt quiet">
      <span>
        <bdi>{text.slice(0, at)}</bdi>
      </span>
      <mark>{text.slice(at, end)}</mark>
      <span>
        <Marked text={text.slice(end)} query={query} />
      </span>
    </span>
  );
}

function Row({
  row: { icon, label, detail, note, current, menu },
  query,
}: {
  row: PaletteRow;
  query: string;
}): ReactNode {
  return (
    <>
      <span className="option-icon">{icon}</span>
      <span className="option-lines">
        <span className="cut">{label}</span>
        {detail && <Excerpt text={detail} query={query} />}
      </span>
      {current && <span className="badge">Current</span>}
      {note && <span className="option-note cut caption">{note}</span>}
      {menu && <ChevronRight />}
    </>
  );
}

function useCommandRows(): PaletteRow[] {
  const workbench = useWorkbench();
  const bindings = useBindings();
  const isLocked = ({ needs }: Command): boolean => lockOf(workbench, needs) !== undefined;
  return useSlot(commands)
    .filter(({ unlisted, available }) => !unlisted && available?.(workbench) !== false)
    .toSorted((a, b) => Number(isLocked(a)) - Number(isLocked(b)))
    .map(({ id, title, group, icon: Icon, menu, inSettings, needs = "write", run }) => ({
      id,
      label: title,
      keywords: group,
      icon: Icon && <Icon />,
      note: chordIn(bindings, id),
      inSettings,
      needs,
      menu,
      run: () => run?.(workbench),
    }));
}

function useSettingsRows(): PaletteRow[] {
  const { navigation } = useWorkbench();
  return useSettingsIndex()
    .filter(({ isChord }) => !isChord)
    .map(({ page, row, label, keywords, place }) => ({
      id: `${page} ${row}`,
      label,
      keywords,
      icon: <Settings2 />,
      note: place,
      inSettings: true,
      run: () => navigation.openSettings(page, row),
    }));
}

export default function Palette({ menu: first }: { menu?: PaletteMenu }): ReactNode {
  const workbench = useWorkbench();
  const { close } = workbench.overlay;
  const [levels, setLevels] = useState<readonly { menu?: PaletteMenu; query: string }[]>([
    { query: "" },
    ...(first ? [{ menu: first, query: "" }] : []),
  ]);
  const { menu, query = "" } = levels.at(-1) ?? {};
  const back = menu && (() => setLevels(levels.slice(0, -1)));

  const everySource = useSlot(paletteSources);
  const scan = useWatched(workbench.list, (list) => list.scan);
  const sources = useMemo(() => (menu ? [menu] : everySource), [menu, everySource]);
  // Asked again when a running scan ends, since it may have found more.
  const { sections, errors } = useSections(sources, query, !scan);
  const candidates = { commands: useCommandRows(), sources: sections, settings: useSettingsRows() };
  const results = menu ? sections : paletteResults(query, candidates);

  const choose = (row: PaletteRow): unknown => {
    const lock = lockOf(workbench, row.needs ?? "read");
    if (lock) return toast(lock);
    if (row.menu) return setLevels([...levels, { menu: row.menu, query: "" }]);
    close();
    if (!row.inSettings) workbench.navigation.closeSettings();
    return row.run?.();
  };
  const choices = results.flatMap((section) =>
    section.rows.map((row, index): Choice => {
      // A source above it that has not answered yet may return a better row.
      const above = sections.findIndex((source) => source === section);
      const lock = lockOf(workbench, row.needs ?? "read");
      const isCommand = section.title === "Commands" && above < 0;
      return {
        key: `${section.title} ${row.id}`,
        heading: index === 0 && !menu ? section.title : undefined,
        content: <Row row={lock ? { ...row, note: lock, menu: undefined } : row} query={query.trim()} />,
        disabled: lock !== undefined,
        stale: !isCommand && sections.slice(0, above < 0 ? undefined : above + 1).some(({ pending }) => pending),
        choose: () => choose(row),
      };
    }),
  );
  const pending = sections.some((section) => section.pending);
  const scanning =
    scan &&
    `Still indexing threads (${scan.done.toLocaleString()} of ${scan.total.toLocaleString()}). More results may appear.`;
  return (
    <Dialog title="Command palette" size="picker">
      {back && (
        <div className="breadcrumb hstack caption">
          <Button icon={ArrowLeft} label="Back" onMouseDown={(event) => event.preventDefault()} onClick={back} />
          <span className="cut">{levels.map((level) => level.menu?.title ?? "Commands").join(" › ")}</span>
        </div>
      )}
      <Picker
        key={levels.length}
        label={menu?.title ?? "Commands, threads and settings"}
        placeholder={menu ? "Search" : "Search commands, threads and settings"}
        query={query}
        onQuery={(typed) => setLevels(levels.with(-1, { menu, query: typed }))}
        onBack={back}
        choices={choices}
        stale={pending && choices.length === 0}
        startOn={choices[sections[0]?.rows.findIndex(({ current }) => menu && current) ?? 0]?.key}
        empty={pending ? "Searching…" : query.trim() === "" ? "There is nothing here yet." : "Nothing matches."}
        footer={errors.join(" ") || (query.trim() !== "" && scanning)}
      />
    </Dialog>
  );
}
