import { createElement, type ReactNode } from "react";
import { Store } from "../../machines/client/store.ts";
import { useStore } from "../hooks.ts";
import type * as Pieces from "../touch/pieces.ts";
import { useWorkbench } from "../workbench.ts";

/** Loaded before the page first uses a compact layout, so that no touch component appears late. */
export const touchPieces = new Store<typeof Pieces | undefined>(undefined);

/** The touch components, on a phone or a tablet. */
export function useTouch(): typeof Pieces | undefined {
  const pieces = useStore(touchPieces);
  return useStore(useWorkbench().form) === "desktop" ? undefined : pieces;
}

/** The touch components, on a phone. */
export function usePhone(): typeof Pieces | undefined {
  const pieces = useStore(touchPieces);
  return useStore(useWorkbench().form) === "phone" ? pieces : undefined;
}

/** A row that does its `action` when it is swiped to the left, in a compact layout. */
export function Swipeable(props: Parameters<typeof Pieces.SwipeRow>[0]): ReactNode {
  const touch = useTouch();
  return touch ? createElement(touch.SwipeRow, props) : props.children;
}
