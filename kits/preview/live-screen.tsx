import { type ReactNode, type RefObject, type SyntheticEvent, useEffect, useMemo, useRef, useState } from "react";
import { Keys, Spinner, useWorkbench } from "tau/kit/view";
import { useInSight } from "tau/kit/widgets";
import { InputQueue } from "./input-queue.ts";
import { keyFor } from "./keys.ts";
import "./live-screen.css";
import { followPointer } from "./pointing.ts";
import { type ActionResult, type Frame, type Input, MAX_TYPED_LENGTH, type Size } from "./protocol.ts";
import { readForPage } from "./sent-files.ts";

const RETRY_MS = 500;
const EXIT_HINT = "Ctrl+Shift+L leaves it";

interface LiveScreenProps {
  /** A desktop's screen gets every chord, and only the text of a paste. */
  kind: "page" | "screen";
  label: string;
  /** Resolves with a frame other than `seen`, or with none after a while. */
  nextFrame: (seen: string | undefined) => Promise<Frame | undefined>;
  /** Without it, the picture takes no input. */
  send?: (input: { batch: string; events: Input[] }) => Promise<ActionResult>;
  /** Gets what `send` resolves with, and a function that queues more input. */
  heard?: (result: ActionResult, add: (event: Input) => void) => void;
  /** The longest text that can be typed or pasted at once. */
  maxLength: number;
  keysRef: RefObject<HTMLTextAreaElement | null>;
  leave: () => void;
  /** Gets the size of what the picture shows, whenever that changes. */
  pictured?: (size: Size) => void;
  /** Called for each click and key. */
  onUse?: (event: SyntheticEvent) => void;
}

/** A live picture that takes input. A hidden field receives its keys, so that input methods and a phone's keyboard work. */
export default function LiveScreen(props: LiveScreenProps): ReactNode {
  const { kind, label, nextFrame, send, heard, maxLength, keysRef, leave, pictured, onUse } = props;
  const { attempt, toast } = useWorkbench();
  const canvasRef = useRef<HTMLCanvasElement>(null);
  const shown = useRef({ width: 0, height: 0 });
  const [isDrawn, setDrawn] = useState(false);
  const isVisible = useInSight();
  const tooLong = `You can paste up to ${maxLength.toLocaleString("en")} characters at once.`;

  const queue = useMemo(() => {
    if (!send) return undefined;
    const made: InputQueue = new InputQueue(send, (result) => heard?.(result, (event) => made.add(event)));
    return made;
  }, [send, heard]);

  useEffect(() => {
    const canvas = canvasRef.current;
    if (!canvas || !queue) return undefined;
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
      const frame = await nextFrame(seen);
      if (!frame || ended.signal.aborted) return;
      const picture = await createImageBitmap(new Blob([frame.bytes]));
      await new Promise(requestAnimationFrame);
      const { width, height } = frame;
      if (width !== shown.current.width || height !== shown.current.height) pictured?.({ width, height });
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
  }, [nextFrame, isVisible, pictured]);

  const sendText = (field: HTMLTextAreaElement): void => {
    if (field.value.length > maxLength) toast(tooLong, { level: "error" });
    else if (field.value) queue?.add({ type: "text", text: field.value });
    field.value = "";
  };
  return (
    <div className="preview-screen" onPointerUpCapture={onUse} onKeyDownCapture={onUse}>
      {!isDrawn && <Spinner size="large" />}
      <canvas
        ref={canvasRef}
        role="img"
        aria-label={label}
        hidden={!isDrawn}
        // A finger would bring up the keyboard at each tap.
        onPointerDown={({ pointerType }) => pointerType === "mouse" && keysRef.current?.focus()}
      />
      {queue && (
        <>
          <textarea
            ref={keysRef}
            className="preview-keys"
            aria-label={`Keys for the ${kind}. ${EXIT_HINT}`}
            autoCapitalize="none"
            autoComplete="off"
            autoCorrect="off"
            spellCheck={false}
            onKeyDown={(event) => {
              const isLeaving = event.ctrlKey && event.shiftKey && event.code === "KeyL";
              const key = keyFor(event.nativeEvent, Keys.IS_MAC, kind === "screen");
              if (isLeaving || key) event.preventDefault();
              if (isLeaving) leave();
              else if (key) queue.add(key);
            }}
            onInput={({ currentTarget, nativeEvent }) => nativeEvent.isComposing || sendText(currentTarget)}
            onPaste={(event) => {
              event.preventDefault();
              const { clipboardData } = event;
              const [text, html] = [clipboardData.getData("text/plain"), clipboardData.getData("text/html")];
              if (text.length > maxLength) return toast(tooLong, { level: "error" });
              if (kind === "screen") return queue.add({ type: "text", text });
              const pasted = { type: "paste", text, html: html.length > MAX_TYPED_LENGTH ? "" : html } as const;
              // Text is queued at once, so that it stays ahead of the next key.
              if (clipboardData.files.length === 0) queue.add({ ...pasted, files: [] });
              else attempt(async () => queue.add({ ...pasted, files: await readForPage([...clipboardData.files]) }));
            }}
            onCompositionEnd={({ currentTarget }) => sendText(currentTarget)}
          />
          <span className="preview-way-out" aria-hidden>
            Keys go to the {kind}. {EXIT_HINT}
          </span>
        </>
      )}
    </div>
  );
}
