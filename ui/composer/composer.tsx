import { type KeyboardEvent, type ReactNode, useState } from "react";
import { isShell } from "../../machines/client/drafts.ts";
import { meaningOfEnter } from "../../machines/client/send-keys.ts";
import { IS_MAC } from "../format.ts";
import { useStore } from "../hooks.ts";
import { deferred } from "../primitives/deferred.tsx";
import { isForInputMethod } from "../primitives/input-method.ts";
import { Region } from "../primitives/region.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { aboveComposer, belowComposer, composerInlines } from "../slots.ts";
import { useWorkbench } from "../workbench.ts";
import { CompletionMenu, MENU_ID } from "./completion-menu.tsx";
import { composerField, focusComposer } from "./field.ts";
import { Footer } from "./footer.tsx";
import { NoModel } from "./no-model.tsx";
import { nextPaste, paste } from "./paste.ts";
import { send, takeBack } from "./sending.ts";
import { runSlashCommand } from "./slash-commands.ts";
import { type ComposerState, takesText } from "./state.ts";
import { TextField } from "./text-field.tsx";
import { useCompletion } from "./use-completion.ts";
import { useEditingKeys } from "./use-editing-keys.ts";
import { useReadyRuntime } from "./use-ready-runtime.ts";

const QuestionCard = deferred(() => import("./question-card.tsx"));

function placeholderOf({ question, info }: ComposerState): string {
  if (takesText(question)) return "Answer in text…";
  if (!info?.phase) return "Ask anything, or hand it work…";
  return info.capabilities.steer ? "Steer, or queue a follow-up…" : "Queue a follow-up…";
}

/** `readingBack`: the transcript is not at its end. */
export function Composer({ composer, readingBack }: { composer: ComposerState; readingBack: boolean }): ReactNode {
  const workbench = useWorkbench();
  const { preferences, views } = workbench;
  const { id, draft, info, question, catalog } = composer;
  const [caret, setCaret] = useState<number>();
  const completion = useCompletion(composer, caret);
  const editing = useEditingKeys(id, completion.dismissIn);
  const readOnly = info?.outcome?.kind === "unavailable" || info?.folderMissing === true;

  const [touched, setTouched] = useState(false);
  const [seen, setSeen] = useState({ id, text: draft.text });
  if (seen.id !== id || seen.text !== draft.text) {
    setSeen({ id, text: draft.text });
    setTouched(seen.id === id);
  } else if (touched && !readingBack) setTouched(false);
  const folds = useStore(preferences.composerFold) === "fold";
  const folded = folds && readingBack && !touched && !info?.phase && !question && !draft.text.includes("\n");

  const submit = (otherWay: boolean): void => {
    if (!takesText(question) && runSlashCommand(workbench, id)) return;
    if (readOnly) return;
    attempt(() => send(workbench, composer, (preferences.whileRunning.current === "steer") !== otherWay));
    editing.reset();
    if (document.activeElement !== composerField()) focusComposer();
  };

  const ownKey = (event: KeyboardEvent): boolean => {
    if (event.key === "ArrowUp" && event.altKey) {
      const last = views.view(id)?.queue.findLast(({ state }) => state !== "sent");
      if (last) attempt(() => takeBack(workbench, id, last.id));
      return last !== undefined;
    }
    if (event.key !== "Enter" || event.altKey) return false;
    const press = {
      mod: IS_MAC ? event.metaKey : event.ctrlKey,
      shift: event.shiftKey,
      multiline: draft.text.includes("\n"),
      onScreenKeyboard: document.body.hasAttribute("data-keyboard"),
    };
    const meaning = meaningOfEnter(preferences.sendShortcut.current, press);
    if (meaning !== "newline") submit(meaning === "other");
    return meaning !== "newline";
  };

  const onKeyDown = (event: KeyboardEvent<HTMLTextAreaElement>): void => {
    setTouched(true);
    nextPaste.asText =
      event.shiftKey && (event.ctrlKey || event.metaKey) && (/^v$/i.test(event.key) || event.code === "KeyV");
    if (isForInputMethod(event.nativeEvent)) return;
    if (completion.takeKey(event) || ownKey(event) || editing.takeKey(event)) event.preventDefault();
  };

  const listsOptions = completion.suggestions !== undefined && !completion.status;
  const { runtime } = composer;
  useReadyRuntime(composer);

  return (
    <div className="composer-dock column">
      {catalog?.models.length === 0 && !info?.model && !(info && catalog.program) && (
        <NoModel runtime={runtime} catalog={catalog} />
      )}
      <Region slot={aboveComposer} props={{ composer }} />
      <div
        className="composer"
        data-keys="composerFocus"
        data-folded={folded || undefined}
        data-shell={(isShell(draft.text) && !takesText(question)) || undefined}
        data-vim={editing.vimMode}
        onPointerDown={() => setTouched(true)}
      >
        {question && (
          <QuestionCard key={question.id} thread={id} question={question} answerInText={() => submit(false)} />
        )}
        {completion.suggestions && <CompletionMenu completion={completion} />}
        <Region slot={composerInlines} props={{ composer }} />
        <TextField
          composer={composer}
          placeholder={placeholderOf(composer)}
          aria-autocomplete="list"
          aria-controls={listsOptions ? MENU_ID : undefined}
          aria-activedescendant={listsOptions ? `${MENU_ID}-${completion.active}` : undefined}
          onCaret={setCaret}
          onKeyDown={onKeyDown}
          onPaste={(event) => paste(workbench, id, event)}
        />
        <Footer composer={composer} vimMode={editing.vimMode} readOnly={readOnly} onSend={() => submit(false)} />
      </div>
      <Region slot={belowComposer} props={{ composer }} />
    </div>
  );
}
