import { type ReactNode, type RefObject, useEffect, useState } from "react";
import { Button } from "tau/kit/view";
import type { Size } from "./protocol.ts";

const LEGIBLE_SCALE = 0.6;
const NOTE_HEIGHT = 72;

interface ShrunkNoteProps {
  size: Size;
  roomRef: RefObject<HTMLElement | null>;
  fit: () => void;
}

/** Under a page that is too wide to be read here, as a desktop's is on a phone. It never covers the page. */
export function ShrunkNote({ size, roomRef, fit }: ShrunkNoteProps): ReactNode {
  const [room, setRoom] = useState<DOMRectReadOnly>();
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setRoom(entry?.contentRect));
    if (roomRef.current) observer.observe(roomRef.current);
    return () => observer.disconnect();
  }, [roomRef]);
  if (!room) return null;
  const scale = room.width / size.width;
  if (scale >= LEGIBLE_SCALE || room.height - size.height * scale < NOTE_HEIGHT) return null;
  return (
    <div className="preview-shrunk hstack" style={{ top: size.height * scale }}>
      {size.width} × {size.height}, at {Math.round(scale * 100)}%<Button onClick={fit}>Fit the panel</Button>
    </div>
  );
}
