import {
  type KeyboardEvent,
  type ReactNode,
  type RefObject,
  useEffect,
  useEffectEvent,
  useMemo,
  useRef,
  useState,
} from "react";
import { Button, useWorkbench } from "tau/kit/view";
import { ElementCard } from "./element-card.tsx";
import { InputQueue } from "./input-queue.ts";
import { followPointer } from "./pointing.ts";
import { type Aim, type Input, type Outline, type PickedElement, previewOf, type Size } from "./protocol.ts";
import { useEscape } from "./use-escape.ts";

const MAX_UP = 100;

interface PickerProps {
  thread: string;
  size: Size;
  roomRef: RefObject<HTMLElement | null>;
  end: () => void;
}

/** Lies over the page's picture, so that pointing marks an element and a click picks it, and the page gets neither. */
export function Picker({ thread, size, roomRef, end }: PickerProps): ReactNode {
  const { attempt, peer } = useWorkbench();
  const surface = useRef<HTMLDivElement>(null);
  const aim = useRef<Aim>({ up: 0 });
  const [outline, setOutline] = useState<Outline>();
  const [picked, setPicked] = useState<PickedElement>();
  const [comment, setComment] = useState("");
  const [room, setRoom] = useState({ width: 0, height: 0 });
  const scale = Math.min(1, room.width / size.width, room.height / size.height);
  useEscape(surface, end);
  const queue = useMemo(
    () =>
      new InputQueue(
        (input) => peer.ask(previewOf(thread), "input", input),
        (result) => result.outline && setOutline(result.outline),
      ),
    [peer, thread],
  );
  const aimAt = (next: Aim): void => queue.add({ type: "aim", ...(aim.current = next) });
  const pick = (): void => attempt(async () => setPicked(await peer.ask(previewOf(thread), "pick", aim.current)));

  const onPointer = useEffectEvent((event: Input): void => {
    if (event.type === "wheel" && !picked) queue.add(event);
    if (!("x" in event) || (picked && event.type !== "up")) return;
    const { x, y } = event;
    const { at, up } = aim.current;
    aimAt({ at: { x, y }, up: at && Math.hypot(at.x - x, at.y - y) < 4 ? up : 0 });
    if (event.type === "up" && event.button === "left") pick();
  });
  const pageSize = useEffectEvent(() => size);
  useEffect(() => {
    const element = surface.current;
    if (!element) return undefined;
    const ended = new AbortController();
    followPointer(
      element,
      () => pageSize(),
      (event) => onPointer(event),
      ended.signal,
    );
    element.focus();
    return () => ended.abort();
  }, []);
  useEffect(() => {
    const element = roomRef.current;
    if (!element) return undefined;
    const observer = new ResizeObserver(() => setRoom({ width: element.clientWidth, height: element.clientHeight }));
    observer.observe(element);
    return () => observer.disconnect();
  }, [roomRef]);

  const onKeyDown = (event: KeyboardEvent): void => {
    const { at } = aim.current;
    const up = Math.min(aim.current.up, outline?.above ?? 0);
    const stepFocus = (held: "Shift"[]): void => {
      queue.add({ type: "key", key: "Tab", held });
      aimAt({ up: 0 });
    };
    const act = {
      ArrowUp: () => aimAt({ at, up: Math.min(MAX_UP, aim.current.up + 1) }),
      ArrowDown: () => aimAt({ at, up: Math.max(0, up - 1) }),
      ArrowRight: () => stepFocus([]),
      ArrowLeft: () => stepFocus(["Shift"]),
      Enter: pick,
    }[event.key];
    if (act) event.preventDefault();
    act?.();
  };
  const shown = picked ?? outline;
  const { x = 0, y = 0, width = 0, height = 0 } = shown?.box ?? {};
  // The card keeps clear of the element.
  const side = (y + height / 2) * scale > room.height / 2 ? "top" : "bottom";
  return (
    <>
      <div
        ref={surface}
        className="preview-picker"
        role="application"
        aria-label="Pick an element. Left and Right move between controls, Up and Down widen and narrow, and Enter picks"
        tabIndex={0}
        style={{ width: size.width * scale, height: size.height * scale }}
        onKeyDown={onKeyDown}
      >
        {shown && <div style={{ left: x * scale, top: y * scale, width: width * scale, height: height * scale }} />}
      </div>
      {picked ? (
        <ElementCard key={picked.selector} {...{ thread, picked, comment, setComment, side, end }} />
      ) : (
        <div className="preview-picking hstack" data-side={side}>
          <output className="cut">{outline ? <code>{outline.name}</code> : "Pick an element to show the agent"}</output>
          <Button look="ghost" onClick={end}>
            Cancel
          </Button>
        </div>
      )}
    </>
  );
}
