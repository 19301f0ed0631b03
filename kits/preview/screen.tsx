import { type ReactNode, type RefObject, type SyntheticEvent, useEffect, useMemo, useRef, useState } from "react";
import { Keys, Spinner, useWorkbench } from "tau/kit/view";
import { PickerOverlay, useInSight } from "tau/kit/widgets";
import { InputQueue } from "./input-queue.ts";
import { keyFor } from "./keys.ts";
import { followPointer } from "./pointing.ts";
import { type ActionResult, MAX_TYPED_LENGTH, previewOf, type Size } from "./protocol.ts";
import { readForPage } from "./sent-files.ts";

const RETRY_MS = 500;
const COPY_WINDOW_MS = 5000;
const TOO_LONG = "You can paste up to 1,000,000 characters at once.";
const EXIT_HINT = "Ctrl+Shift+L leaves it";

interface ChoiceDialogProps {
  choices: NonNullable<ActionResult["choices"]>;
  choose: (index: number) => void;
}

/** Replaces a drop-down list of the page. */
function ChoiceDialog({ choices, choose }: ChoiceDialogProps): ReactNode {
  const [query, setQuery] = useState("");
  const { close } = useWorkbench().overlay;
  const offered = choices.flatMap(({ label, disabled }, index) =>
    disabled || !label.toLowerCase().includes(query.toLowerCase())
      ? []
      : { key: String(index), content: <span className="cut">{label}</span>, choose: () => (close(), choose(index)) },
  );
  return (
    <PickerOverlay
      title="Options on the page"
      label="Entries"
      placeholder="Choose an option"
      query={query}
      onQuery={setQuery}
      choices={offered}
      startOn={String(choices.findIndex(({ chosen }) => chosen))}
      empty="No option matches."
    />
  );
}

interface ScreenProps {
  thread: string;
  title: string;
  copies: number;
  keysRef: RefObject<HTMLTextAreaElement | null>;
  leave: () => void;
  /** Gets the size of the page in the picture, whenever that changes. */
  pictured: (size: Size) => void;
}

/** The live page. A hidden field receives its keys, so that input methods and a phone's keyboard work. */
export function Screen({ thread, title, copies, keysRef, leave, pictured }: ScreenProps): ReactNode {
  const { attempt, toast, peer, overlay, platform } = useWorkbench();
  const canvasRef = useRef<HTMLCanvasElement>(null);
  const shown = useRef({ width: 0, height: 0 });
  const [isDrawn, setDrawn] = useState(false);
  const isVisible = useInSight();

  const queue = useMemo(() => {
    const made: InputQueue = new InputQueue(
      (input) => peer.ask(previewOf(thread), "input", input),
      ({ choices }) => {
        if (choices)
          overlay.set(<ChoiceDialog choices={choices} choose={(index) => made.add({ type: "choose", index })} />);
      },
    );
    return made;
  }, [peer, thread, overlay]);

  // As in any browser, a page may write the clipboard only just after the user has clicked or typed in it.
  const usedAt = useRef(-Infinity);
  const copiesSeen = useRef(copies);
  const noteUse = ({ timeStamp }: SyntheticEvent): void => void (usedAt.current = timeStamp);
  useEffect(() => {
    const isNew = copies > copiesSeen.current;
    copiesSeen.current = copies;
    if (isNew && performance.now() - usedAt.current < COPY_WINDOW_MS)
      attempt(async () => platform.copy(await peer.ask(previewOf(thread), "copied", {})));
  }, [copies, peer, thread, platform, attempt]);

  useEffect(() => {
    const canvas = canvasRef.current;
    if (!canvas) return undefined;
    const ended = new AbortController();
    followPointer(
      canvas,
      () => shown.current,
      (event) => queue.add(event),
      ended.signal,
    );
    return () => ended.abort();
  }, [queue]);

  useEffect(() => {
    const canvas = canvasRef.current;
    if (!canvas || !isVisible) return undefined;
    const ended = new AbortController();
    let seen: string | undefined;
    const drawNext = async (): Promise<void> => {
      const frame = await peer.ask(previewOf(thread), "frame", { seen });
      if (!frame || ended.signal.aborted) return;
      const picture = await createImageBitmap(new Blob([frame.bytes], { type: "image/jpeg" }));
      await new Promise(requestAnimationFrame);
      const { width, height } = frame;
      if (width !== shown.current.width || height !== shown.current.height) pictured({ width, height });
      [seen, shown.current] = [frame.id, frame];
      [canvas.width, canvas.height] = [picture.width, picture.height];
      canvas.getContext("2d")?.drawImage(picture, 0, 0);
      picture.close();
      setDrawn(true);
    };
    void (async () => {
      while (!ended.signal.aborted) await drawNext().catch(() => new Promise((again) => setTimeout(again, RETRY_MS)));
    })();
    return () => ended.abort();
  }, [peer, thread, isVisible, pictured]);

  const sendText = (field: HTMLTextAreaElement): void => {
    if (field.value.length > MAX_TYPED_LENGTH) toast(TOO_LONG, { level: "error" });
    else if (field.value) queue.add({ type: "text", text: field.value });
    field.value = "";
  };
  return (
    <div className="preview-screen" onPointerUpCapture={noteUse} onKeyDownCapture={noteUse}>
      {!isDrawn && <Spinner size="large" />}
      <canvas
        ref={canvasRef}
        role="img"
        aria-label={`Picture of the page ${title}`}
        hidden={!isDrawn}
        // A finger would bring up the keyboard at each tap.
        onPointerDown={({ pointerType }) => pointerType === "mouse" && keysRef.current?.focus()}
      />
      <textarea
        ref={keysRef}
        className="preview-keys"
        aria-label={`Keys for the page. ${EXIT_HINT}`}
        autoCapitalize="none"
        autoComplete="off"
        autoCorrect="off"
        spellCheck={false}
        onKeyDown={(event) => {
          const isLeaving = event.ctrlKey && event.shiftKey && event.code === "KeyL";
          const key = keyFor(event.nativeEvent, Keys.IS_MAC);
          if (isLeaving || key) event.preventDefault();
          if (isLeaving) leave();
          else if (key) queue.add(key);
        }}
        onInput={({ currentTarget, nativeEvent }) => nativeEvent.isComposing || sendText(currentTarget)}
        onPaste={(event) => {
          event.preventDefault();
          const { clipboardData } = event;
          const [text, html] = [clipboardData.getData("text/plain"), clipboardData.getData("text/html")];
          if (text.length > MAX_TYPED_LENGTH) return toast(TOO_LONG, { level: "error" });
          const pasted = { type: "paste", text, html: html.length > MAX_TYPED_LENGTH ? "" : html } as const;
          // Text is queued at once, so that it stays ahead of the next key.
          if (clipboardData.files.length === 0) queue.add({ ...pasted, files: [] });
          else attempt(async () => queue.add({ ...pasted, files: await readForPage([...clipboardData.files]) }));
        }}
        onCompositionEnd={({ currentTarget }) => sendText(currentTarget)}
      />
      <span className="preview-way-out" aria-hidden>
        Keys go to the page. {EXIT_HINT}
      </span>
    </div>
  );
}
