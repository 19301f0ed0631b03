// Turns the agent's actions and the user's input into runs of xdotool.
import type { Input } from "../preview/protocol.ts";
import type { Action, Point } from "./driver.ts";
import { type Chord, chordOf } from "./keys.ts";

/** Text goes to standard input, since other users of the computer can read a command line. */
export interface XdotoolRun {
  readonly args: readonly string[];
  readonly input?: string;
}

const BUTTONS = { left: "1", middle: "2", right: "3" };
const WHEEL = { up: "4", down: "5", left: "6", right: "7" };
const PIXELS_PER_NOTCH = 50;
const MAX_NOTCHES = 30;
const DRAG_STEPS = 10;
const KEY_DELAY_MS = 12;
/** xdotool borrows a key for a character that the keyboard lacks. The program needs time to see that before it is undone. */
const BORROWED_KEY_DELAY_MS = 120;

export const RELEASE_ALL: XdotoolRun = {
  args: [
    ...Object.values(BUTTONS).flatMap((button) => ["mouseup", button]),
    // Escape has the key code 9, which xdotool would read as a digit.
    ..."keyup --delay 0 Escape".split(" "),
    ...Array.from({ length: 126 }, (_, index) => String(index + 10)),
  ],
};

/** A character is given by its code point, so that it is never read as an option or a separator. */
function keyArguments({ key, modifiers }: Chord): string[] {
  const symbol = /^.$/u.test(key) ? `U${key.codePointAt(0)?.toString(16).padStart(4, "0")}` : key;
  return ["key", [...modifiers, symbol].join("+")];
}

function typing(text: string): XdotoolRun[] {
  // xdotool types a line feed as a key that most programs ignore, and a carriage return as Enter.
  const parts = text.replaceAll(/\r?\n/g, "\r").match(/\p{ASCII}+|\P{ASCII}(?: ?\P{ASCII})*/gu) ?? [];
  return parts.map((input) => ({
    args: ["type", "--delay", String(/\P{ASCII}/u.test(input) ? BORROWED_KEY_DELAY_MS : KEY_DELAY_MS), "--file", "-"],
    input,
  }));
}

const moveTo = ({ x, y }: Point, scale = 1): string[] => [
  "mousemove",
  ...[x, y].map((value) => String(Math.max(0, Math.round(value * scale)))),
];
const clicks = (button: string, count: number): string[] => [
  "click",
  "--repeat",
  String(count),
  "--delay",
  "30",
  button,
];

/** `scale` is the number of the screen's pixels in one of a screenshot. */
export function runsForAction(action: Action, scale: number): XdotoolRun[] {
  switch (action.type) {
    case "click":
      return [{ args: [...moveTo(action.at, scale), ...clicks(BUTTONS[action.button], action.count)] }];
    case "scroll":
      return [{ args: [...moveTo(action.at, scale), ...clicks(WHEEL[action.direction], action.amount)] }];
    case "drag": {
      const { from, to } = action;
      // Programs start a drag only after they have seen the pointer move a little.
      const path = Array.from({ length: DRAG_STEPS }, (_, index) => {
        const part = (index + 1) / DRAG_STEPS;
        const point = { x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part };
        return [...moveTo(point, scale), "sleep", "0.02"];
      });
      return [{ args: [...moveTo(from, scale), "mousedown", "1", "sleep", "0.05", ...path.flat(), "mouseup", "1"] }];
    }
    case "type": {
      // A dialog may enable its default button only a moment after the last change, as GTK's for saving a file does.
      const body = action.text.replace(/\r?\n$/, "");
      return [...typing(body), ...(body === action.text ? [] : [{ args: ["sleep", "0.5", "key", "Return"] }])];
    }
    case "press":
      return [{ args: keyArguments(action.chord) }];
    case "focus":
      return [{ args: ["windowactivate", "--sync", String(action.window)] }];
  }
}

/** Translates the panel's input. It keeps the part of a wheel's movement that is less than a notch for the next event. */
export class InputTranslator {
  readonly #wheel = { dx: 0, dy: 0 };

  /** Consecutive texts, and consecutive other events, share a run. */
  runsFor(events: readonly Input[]): XdotoolRun[] {
    const groups: (string | string[])[] = [];
    for (const event of events) {
      const [next, last] = [this.#translate(event), groups.at(-1)];
      if (typeof next === "string" && typeof last === "string") groups.splice(-1, 1, last + next);
      else if (Array.isArray(next) && Array.isArray(last)) last.push(...next);
      else if (next.length > 0) groups.push(next);
    }
    return groups.flatMap((group) => (typeof group === "string" ? typing(group) : { args: group }));
  }

  /** Returns a text to type, or arguments. */
  #translate(event: Input): string | string[] {
    switch (event.type) {
      case "text":
        return event.text;
      case "key": {
        if (event.held.length === 0 && event.key.length === 1) return event.key;
        const chord = chordOf(event.held, event.key);
        return chord ? keyArguments(chord) : [];
      }
      case "move":
        return moveTo(event);
      case "wheel":
        return [
          ...moveTo(event),
          ...this.#notches("dy", event.dy, [WHEEL.up, WHEEL.down]),
          ...this.#notches("dx", event.dx, [WHEEL.left, WHEEL.right]),
        ];
      case "down":
      case "up": {
        const held = chordOf(event.held, "a")?.modifiers.join("+");
        const button = [`mouse${event.type}`, BUTTONS[event.button]];
        return [...moveTo(event), ...(held ? ["keydown", held, ...button, "keyup", held] : button)];
      }
      default:
        return [];
    }
  }

  #notches(axis: "dx" | "dy", pixels: number, [back, forward]: readonly [string, string]): string[] {
    const total = this.#wheel[axis] + pixels;
    this.#wheel[axis] = total % PIXELS_PER_NOTCH;
    const count = Math.min(MAX_NOTCHES, Math.floor(Math.abs(total) / PIXELS_PER_NOTCH));
    return count > 0 ? clicks(total < 0 ? back : forward, count) : [];
  }
}
