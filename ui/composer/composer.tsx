import { type KeyboardEvent, memo, type ReactNode, useState } from "react";
import { isShell } from "../../machines/client/composer/drafts.ts";
import { meaningOfEnter } from "../../machines/client/composer/send-keys.ts";
import { isPrompt } from "../../machines/client/outbox/outbox.ts";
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
import { returnToComposer } from "./sending.ts";
import { runSlashCommand } from "./slash-commands.ts";
import type { ComposerState } from "./state.ts";
import { TextField } from "./text-field.tsx";
import { useCompletion } from "./use-completion.ts";
import { useEditingKeys } from "./use-editing-keys.ts";
import { useReadyRuntime } from "./use-ready-runtime.ts";

const QuestionCard = deferred(() => import("./question-card.tsx"));
const EditingNote = deferred(() => import("./editing-note.tsx"));

function placeholderOf({ answering, info }: ComposerState): string {
  if (answering) return "Type your answer…";
  if (!info?.phase) return "Ask a question or describe a task…";
  return info.capabilities.steer ? "Queue a follow-up, or steer the agent…" : "Queue a follow-up…";
}

interface ComposerProps {
  composer: ComposerState;
  /** The transcript is not at its end. */
  readingBack: boolean;
  /** The host has no such thread, or has it in the trash. */
  gone: boolean;
}

function ComposerView({ composer, readingBack, gone }: ComposerProps): ReactNode {
  const workbench = useWorkbench();
  const { preferences, views, outbox } = workbench;
  const { id, draft, info, question, catalog, answering } = composer;
  const [caret, setCaret] = useState<number>();
  const completion = useCompletion(composer, caret);
  const editing = useEditingKeys(id, completion.dismissIn);
  const readOnly = gone || info?.outcome?.kind === "unavailable" || info?.folderMissing === true;

  const [touched, setTouched] = useState(false);
  const [seen, setSeen] = useState({ id, text: draft.text });
  if (seen.id !== id || seen.text !== draft.text) {
    setSeen({ id, text: draft.text });
    setTouched(seen.id === id);
  } else if (touched && !readingBack) setTouched(false);
  const folds = useStore(preferences.composerFold) === "fold";
  const folded = folds && readingBack && !touched && !info?.phase && !question && !draft.text.includes("\n");

  const submit = (otherWay: boolean): void => {
    if (!answering && runSlashCommand(workbench, id)) return;
    if (readOnly) return;
    attempt(() => workbench.composers.sendDraft(composer, (preferences.whileRunning.current === "steer") !== otherWay));
    editing.reset();
    if (document.activeElement !== composerField()) focusComposer();
  };

  const ownKey = (event: KeyboardEvent): boolean => {
    if (event.key === "ArrowUp" && event.altKey) {
      const own = outbox.current.here.filter(({ thread }) => thread === id);
      const queued = views
        .view(id)
        ?.queue.filter((prompt) => prompt.state !== "sent" && !own.some((item) => item.id === prompt.id));
      const last = own.findLast(isPrompt) ?? queued?.findLast(({ state }) => state === "waiting") ?? queued?.at(-1);
      if (last) attempt(() => returnToComposer(workbench, id, last.id));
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
        <div className="no-model">
          <NoModel runtime={runtime} catalog={catalog} />
        </div>
      )}
      {draft.editing && <EditingNote id={id} editing={draft.editing} />}
      <Region slot={aboveComposer} props={{ composer }} />
      <div
        className="composer"
        data-keys="composerFocus"
        data-folded={folded || undefined}
        data-shell={(isShell(draft.text) && !answering) || undefined}
        data-vim={editing.vimMode}
        onPointerDown={() => setTouched(true)}
      >
        {question && (
          <QuestionCard key={question.id} composer={composer} question={question} answerInText={() => submit(false)} />
        )}
        {completion.suggestions && <CompletionMenu completion={completion} />}
        <Region slot={composerInlines} props={{ composer }} />
        <TextField
          composer={composer}
          key={id}
          placeholder={gone ? "You cannot send prompts to this thread" : placeholderOf(composer)}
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

/** Most steps of a prompt through the outbox and the queue change nothing that the composer shows. */
function isUnchanged(before: ComposerProps, after: ComposerProps): boolean {
  const valuesOf = ({ composer, ...rest }: ComposerProps): unknown[] =>
    Object.values({ ...rest, ...composer, settings: JSON.stringify(composer.settings) });
  const earlier = valuesOf(before);
  return valuesOf(after).every((value, at) => value === earlier[at]);
}

export const Composer = memo(ComposerView, isUnchanged);
