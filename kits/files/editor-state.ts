import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentUnit, LanguageDescription } from "@codemirror/language";
import { languages } from "@codemirror/language-data";
import { search, searchKeymap } from "@codemirror/search";
import { Annotation, Compartment, EditorState, type Extension } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { format } from "tau/kit/view";
import { look } from "./editor-look.ts";
import type { BufferActor } from "./machine.ts";

const UNTIL_NEXT_KEY_MS = 86_400_000;
const fromBuffer = Annotation.define<true>();
const language = new Compartment();
const locking = new Compartment();
const undoHistory = new Compartment();
const comparison = new Compartment();

/** Tab indents once the user works in the text. Before that, and after Escape, it moves on as it does everywhere. */
const noKeyboardTrap: Extension = [
  EditorView.domEventObservers({
    focus: (_, view) => view.setTabFocusMode(UNTIL_NEXT_KEY_MS),
    click: (_, view) => view.setTabFocusMode(false),
  }),
  keymap.of([indentWithTab, { key: "Escape", run: ({ dom }) => (dom.parentElement?.focus(), true) }]),
];

export function createState(path: string, actor: BufferActor): EditorState {
  const { text } = actor.getSnapshot().context;
  return EditorState.create({
    doc: text,
    extensions: [
      look,
      // A phone would show only the start of each line, and hide a search's match.
      document.documentElement.dataset.device === "phone" ? EditorView.lineWrapping : [],
      lineNumbers(),
      highlightActiveLine(),
      highlightActiveLineGutter(),
      highlightSpecialChars(),
      bracketMatching(),
      undoHistory.of(history()),
      comparison.of([]),
      search({ top: true }),
      language.of([]),
      locking.of([]),
      indentUnit.of(/^(\t| {2,4})(?=\S)/m.exec(text)?.[1] ?? "  "),
      keymap.of([...searchKeymap, ...defaultKeymap, ...historyKeymap]),
      noKeyboardTrap,
      EditorView.contentAttributes.of({ "aria-label": `Text of ${path}`, "data-takes-focus": "", tabindex: "0" }),
      EditorView.updateListener.of(({ transactions, state }) => {
        if (transactions.some((made) => made.docChanged && !made.annotation(fromBuffer)))
          actor.send({ type: "edited", text: state.doc.toString() });
      }),
    ],
  });
}

export async function highlight(view: EditorView, path: string): Promise<void> {
  const support = await LanguageDescription.matchFilename(languages, format.folderName(path))?.load();
  if (support) view.dispatch({ effects: language.reconfigure(support) });
}

export function lock(view: EditorView, locked: boolean): void {
  view.dispatch({ effects: locking.reconfigure(EditorState.readOnly.of(locked)) });
}

export function setComparison(view: EditorView, extension: Extension): void {
  view.dispatch({ effects: comparison.reconfigure(extension) });
}

/** For when the text has taken in someone else's change, which Undo and Save would otherwise revert without a question. */
export function clearHistory(view: EditorView): void {
  view.dispatch({ effects: undoHistory.reconfigure([]) });
  view.dispatch({ effects: undoHistory.reconfigure(history()) });
}

/** Shows text that was not typed here. Only the part that differs is replaced, so the cursor and the scroll position stay. */
export function showText(view: EditorView, text: string): void {
  const old = view.state.doc.toString();
  if (old === text) return;
  const shorter = Math.min(old.length, text.length);
  let [from, tail] = [0, 0];
  while (from < shorter && old[from] === text[from]) from++;
  while (from + tail < shorter && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  const changes = { from, to: old.length - tail, insert: text.slice(from, text.length - tail) };
  view.dispatch({ changes, annotations: fromBuffer.of(true) });
  clearHistory(view);
}

export function showLine(view: EditorView, line: number): void {
  const { from } = view.state.doc.line(Math.min(line, view.state.doc.lines));
  view.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
}
