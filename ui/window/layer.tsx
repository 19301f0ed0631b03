import type { ReactNode } from "react";
import { appWindow, type QuitAnswer, type QuitQuestion } from "../../machines/protocol/window.ts";
import { formatChord, IS_MAC } from "../format.ts";
import { Markdown } from "../markdown/markdown.tsx";
import { Button } from "../primitives/button.tsx";
import { Dialog } from "../primitives/dialog.tsx";
import { useWorkbench } from "../workbench.ts";
import { desktopOf, useWindowState } from "./desktop.ts";
import "./window.css";

export const QUIT_CHORD = formatChord(IS_MAC ? "mod+q" : "mod+shift+q");

function Question({ title, text, stop, leave }: QuitQuestion): ReactNode {
  const { peer } = desktopOf(useWorkbench());
  const answering = (answer: QuitAnswer) => () => peer.send(appWindow, "answer-quit", { answer });
  return (
    <Dialog title={title} onDismiss={answering("cancel")}>
      <p>{text}</p>
      <div className="dialog-actions">
        <Button onClick={answering("cancel")}>Cancel</Button>
        {leave && <Button onClick={answering("leave")}>{leave}</Button>}
        <Button look="danger" onClick={answering("stop")}>
          {stop}
        </Button>
      </div>
    </Dialog>
  );
}

/** Shows the messages of the window's process over the page. */
export default function WindowLayer(): ReactNode {
  const { peer } = desktopOf(useWorkbench());
  const { quitHint, quitQuestion, notes } = useWindowState() ?? {};
  const closeNotes = (): void => peer.send(appWindow, "notes", { shown: false });
  return (
    <>
      <output className="quit-hint">
        {quitHint && (
          <span className="surface">
            Hold <kbd>{QUIT_CHORD}</kbd> or press it again to quit
          </span>
        )}
      </output>
      {quitQuestion && <Question {...quitQuestion} />}
      {notes && !quitQuestion && (
        <Dialog title={`What is new in Tau ${notes.version}`} onDismiss={closeNotes}>
          <div className="release-notes">
            <Markdown text={notes.text} />
          </div>
          <Dialog.Actions cancel={false} verb="Done" onClick={closeNotes} />
        </Dialog>
      )}
    </>
  );
}
