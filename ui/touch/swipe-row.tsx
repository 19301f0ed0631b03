import type { LucideIcon } from "lucide-react";
import { type PointerEvent, type ReactNode, useState } from "react";
import { useLock } from "../access.ts";
import { attempt } from "../primitives/toasts.tsx";
import { followDrag } from "./drag.ts";

const ENOUGH_PX = 96;

interface SwipeRowProps {
  /** Offer it in the row's menu too: not everyone can swipe. A device that may only read has no swipe. */
  action?: { readonly title: string; readonly icon: LucideIcon; readonly run: () => unknown };
  children: ReactNode;
}

export function SwipeRow({ action, children }: SwipeRowProps): ReactNode {
  const [swiped, setSwiped] = useState<{ distance: number; isEnough: boolean }>();
  const lock = useLock();
  const swipe = (event: PointerEvent): void => {
    // A row's menu is drawn elsewhere, but its events bubble here.
    if (!action || lock || event.pointerType === "mouse" || !event.currentTarget.contains(event.target as Node)) return;
    followDrag(event, {
      towards: "left",
      enough: ENOUGH_PX,
      moved: (distance, isEnough) => setSwiped({ distance, isEnough }),
      ended(isEnough) {
        setSwiped(undefined);
        if (isEnough) attempt(action.run);
      },
    });
  };
  return (
    <div className="swipe-row" style={{ "--swiped": `${swiped?.distance ?? 0}px` }} onPointerDown={swipe}>
      <div className="swipe-front">{children}</div>
      {swiped && action && (
        <div className="swipe-action hstack" data-armed={swiped.isEnough || undefined} aria-hidden>
          <action.icon />
          {action.title}
        </div>
      )}
    </div>
  );
}
