import type { Input } from "../preview/protocol.ts";
import type { Chord } from "./keys.ts";

/** A larger screen is scaled down, since providers would do that themselves and the model's positions would be off. */
export const MAX_SIDE = 1280;

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** A position in a screenshot's pixels. */
export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Picture extends Size {
  readonly mime: "image/jpeg" | "image/png";
  readonly bytes: Buffer<ArrayBuffer>;
}

export interface DesktopWindow {
  readonly id: number;
  readonly title: string;
}

export type Action =
  | { type: "click"; at: Point; button: "left" | "middle" | "right"; count: number }
  | { type: "drag"; from: Point; to: Point }
  | { type: "scroll"; at: Point; direction: "up" | "down" | "left" | "right"; amount: number }
  | { type: "type"; text: string }
  | { type: "press"; chord: Chord }
  | { type: "focus"; window: number };

/** Operates one screen. */
export interface Driver {
  capture(signal: AbortSignal): Promise<Picture>;
  windows(signal: AbortSignal): Promise<DesktopWindow[]>;
  act(action: Action, signal: AbortSignal): Promise<void>;
}

export interface OpenScreen {
  readonly driver: Driver;
  /** Only a private display takes input from the panel. At the real screen, users have their own mouse and keyboard. */
  readonly user?: {
    play(events: readonly Input[], signal: AbortSignal): Promise<void>;
    /** Lets go of every key and button. */
    release(): Promise<void>;
  };
  /** What a launched program's environment gets. `undefined` removes a variable. */
  readonly variables: NodeJS.ProcessEnv;
  /** The program through which a command enters the sandbox, or nothing. */
  readonly wrapper: readonly string[];
}
