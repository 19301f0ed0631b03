import { type KeyboardEvent, useCallback, useEffect, useMemo, useRef, useState } from "react";
import { mentionFor } from "../../machines/client/composer/chips.ts";
import { triggerAt } from "../../machines/client/composer/completion.ts";
import { ranked } from "../../machines/client/search/text-match.ts";
import { host } from "../../machines/protocol/host.ts";
import type { SlashCommand } from "../../machines/protocol/models.ts";
import { folderName } from "../format.ts";
import { useLoaded, useSlot } from "../hooks.ts";
import { commands } from "../slots.ts";
import { useWorkbench } from "../workbench.ts";
import { knownCommands, loadCommands } from "./commands.ts";
import { applyEdit, composerField } from "./field.ts";
import { expandReference } from "./references.ts";
import { contextKinds, type ReferenceSource, referenceSourcesOf } from "./slots.ts";
import { type ComposerState, takesText } from "./state.ts";

export interface Suggestion {
  readonly name: string;
  readonly description: string;
  readonly note: string;
  readonly insert: string;
  readonly skill?: string;
  readonly source?: ReferenceSource;
}

export interface Completion {
  /** Absent while the menu is closed. */
  readonly suggestions?: readonly Suggestion[];
  /** Said in place of an empty list. */
  readonly status?: string;
  readonly active: number;
  readonly accept: (suggestion: Suggestion) => void;
  /** Returns whether the menu handled the key. */
  readonly takeKey: (event: KeyboardEvent) => boolean;
  /** Keeps the menu closed for a text that was recalled rather than typed, until it changes. */
  readonly dismissIn: (text: string) => void;
}

const NOTES: Record<SlashCommand["source"], string> = {
  runtime: "Agent",
  extension: "Extension",
  template: "Template",
  skill: "Skill",
};
const MAX_SUGGESTIONS = 50;

function suggest(listed: readonly SlashCommand[], sign: string): Suggestion[] {
  return listed.flatMap(({ name, description, source }): Suggestion[] => {
    const skill = sign === "$" ? name.replace(/^skill:/, "") : undefined;
    const insert = sign + (skill ?? name);
    return sign === "$" && source !== "skill"
      ? []
      : [{ name: insert, description, note: NOTES[source], insert, skill }];
  });
}

/** The `/`, `$`, `@` and `#` menus. */
export function useCompletion(
  { runtime, id, draft, cwd, question }: ComposerState,
  caret: number | undefined,
): Completion {
  const workbench = useWorkbench();
  const { peer, drafts } = workbench;
  const [dismissedAt, setDismissedAt] = useState<number>();
  const [cursor, setCursor] = useState({ query: "", index: 0 });
  const typed = caret === undefined || cwd === undefined ? undefined : triggerAt(draft.text, caret);
  if (dismissedAt !== undefined && typed?.start !== dismissedAt) setDismissedAt(undefined);
  const [recalled, dismissIn] = useState<string>();
  const [lastText, setLastText] = useState(draft.text);
  if (lastText !== draft.text) {
    setLastText(draft.text);
    if (recalled !== draft.text) dismissIn(undefined);
  }
  // An answer is not a prompt, so it has no commands or skills.
  const closed =
    typed?.start === dismissedAt || recalled === draft.text || (takesText(question) && typed?.sign !== "@");
  const trigger = closed ? undefined : typed;

  const commandsIn = trigger?.sign === "/" || trigger?.sign === "$" ? cwd : undefined;
  const listed = useLoaded(
    useCallback(
      () => (commandsIn === undefined ? undefined : loadCommands(peer, runtime, commandsIn)),
      [peer, runtime, commandsIn],
    ),
  );
  const fileQuery = trigger?.sign === "@" ? trigger.query : undefined;
  const files = useLoaded(
    useCallback(
      () =>
        fileQuery === undefined || cwd === undefined ? undefined : peer.ask(host, "files", { cwd, query: fileQuery }),
      [peer, cwd, fileQuery],
    ),
  );

  const kinds = useSlot(contextKinds);
  const sources = useMemo(() => referenceSourcesOf(kinds), [kinds]);
  const referenceQuery = trigger?.sign === "#" ? trigger.query : undefined;
  const references = useLoaded(
    useCallback(() => {
      if (referenceQuery === undefined || cwd === undefined) return undefined;
      const lists = sources.map(async (source) =>
        (await source.suggest(workbench, cwd, referenceQuery)).map((one) => ({ ...one, insert: one.name, source })),
      );
      return Promise.all(lists).then((all) => all.flat());
    }, [workbench, sources, cwd, referenceQuery]),
  );

  const own = useSlot(commands).flatMap(({ slash, title, available }) =>
    slash && trigger?.sign === "/" && available?.(workbench) !== false
      ? [{ name: `/${slash}`, description: title, note: "Tau", insert: `/${slash}` }]
      : [],
  );
  const ofRuntime = trigger ? suggest(knownCommands(runtime, cwd) ?? [], trigger.sign) : [];
  // Where both have a command of the same name, Tau's is the one that runs.
  const offered = [...ofRuntime.filter(({ name }) => own.every((other) => other.name !== name)), ...own];
  const { loading, error } = trigger?.sign === "@" ? files : trigger?.sign === "#" ? references : listed;
  const found: Suggestion[] =
    trigger?.sign === "#"
      ? (references.value ?? [])
      : trigger?.sign === "@"
        ? (files.value ?? []).map((path) => ({
            name: folderName(path),
            description: path.slice(0, Math.max(0, path.lastIndexOf("/"))),
            note: "",
            insert: mentionFor(path),
          }))
        : ranked(
            offered.map((one) => ({ ...one, label: one.name.slice(1) })),
            trigger?.query ?? "",
          ).slice(0, MAX_SUGGESTIONS);
  const status =
    found.length > 0 ? undefined : (error ?? (loading && trigger?.sign !== "#" ? "Searching…" : undefined));
  const suggestions = trigger && (found.length > 0 || status) ? found : undefined;
  const active = cursor.query === trigger?.query ? Math.min(cursor.index, found.length - 1) : 0;

  const accept = ({ insert, skill, source }: Suggestion): void => {
    const field = composerField();
    if (field && trigger) applyEdit(field, { start: trigger.start, end: trigger.end, insert: `${insert} ` });
    if (skill) drafts.change(id, { skill });
    if (source) expandReference(workbench, id, source, insert);
  };
  // The entries shown may still be those of an earlier query, so a choice made now waits for the right ones.
  const stale = (trigger?.sign === "@" || trigger?.sign === "#") && loading;
  const chosenEarly = useRef<string>(undefined);
  useEffect(() => {
    if (stale) return;
    const [best] = found;
    if (best && chosenEarly.current === draft.text) accept(best);
    chosenEarly.current = undefined;
  });
  const takeKey = ({ key, shiftKey, altKey, ctrlKey, metaKey }: KeyboardEvent): boolean => {
    if (!suggestions || !trigger || shiftKey || altKey || ctrlKey || metaKey) return false;
    const current: Suggestion | undefined = suggestions[active];
    const isTypedOut = current?.insert === trigger.sign + trigger.query && !current.skill && !current.source;
    if (key === "Escape") setDismissedAt(trigger.start);
    else if (stale && (key === "Tab" || key === "Enter")) chosenEarly.current = draft.text;
    else if (!current) return false;
    else if (key === "ArrowDown" || key === "ArrowUp")
      setCursor({ query: trigger.query, index: (active + (key === "ArrowUp" ? -1 : 1) + found.length) % found.length });
    else if (key === "Tab" || (key === "Enter" && !isTypedOut)) accept(current);
    else return false;
    return true;
  };
  return { suggestions, status, active, accept, takeKey, dismissIn };
}
