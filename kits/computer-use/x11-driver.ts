import { Refusal } from "tau/kit";
import { runProgram } from "tau/kit/host";
import type { Input } from "../preview/protocol.ts";
import { type Action, type DesktopWindow, type Driver, MAX_SIDE, type Picture, type Size } from "./driver.ts";
import { InputTranslator, RELEASE_ALL, runsForAction, type XdotoolRun } from "./xdotool-commands.ts";

const DEADLINE_MS = 30_000;
/** More than the slowest typing takes for a character. */
const MS_PER_CHARACTER = 200;
/** A window may close between the two commands, and a title may have several lines. */
const LIST_WINDOWS = String.raw`xdotool getmouselocation >/dev/null || exit
for id in $(xdotool search --onlyvisible --name .); do
  if title=$(xdotool getwindowname "$id"); then printf '%s %s\0' "$id" "$title"; fi
done`;

export interface X11Display {
  /** It names the display and its cookie. */
  readonly env: NodeJS.ProcessEnv;
  readonly wrapper: readonly string[];
  /** Given if it never changes. */
  readonly size?: Size;
}

/** Operates an X display with xdotool, and captures it with ImageMagick. */
export class X11Driver implements Driver {
  readonly #display: X11Display;
  readonly #translator = new InputTranslator();

  constructor(display: X11Display) {
    this.#display = display;
  }

  async capture(signal: AbortSignal): Promise<Picture> {
    const { width, height, scale } = await this.#measure(signal);
    const resize = scale > 1 ? ["-resize", `${width}x${height}!`] : [];
    const url = await this.#run(
      ["import", "-silent", "-window", "root", ...resize, "-quality", "80", "inline:jpeg:-"],
      signal,
    );
    const data = /^data:image\/jpeg;base64,(\/9j\/.*)/s.exec(url)?.[1];
    if (!data) throw new Refusal("failed", "ImageMagick did not return a picture of the screen.");
    return { mime: "image/jpeg", bytes: Buffer.from(data, "base64"), width, height };
  }

  async windows(signal: AbortSignal): Promise<DesktopWindow[]> {
    const listed = await this.#run(["sh", "-c", LIST_WINDOWS], signal);
    return Array.from(listed.matchAll(/(\d+) ([^\0]*)\0/g), ([, id, title = ""]) => ({ id: Number(id), title }));
  }

  async act(action: Action, signal: AbortSignal): Promise<void> {
    await this.#play(runsForAction(action, (await this.#measure(signal)).scale), signal);
  }

  play(events: readonly Input[], signal: AbortSignal): Promise<void> {
    return this.#play(this.#translator.runsFor(events), signal);
  }

  async release(): Promise<void> {
    await this.#run(["xdotool", ...RELEASE_ALL.args]);
  }

  async #play(runs: readonly XdotoolRun[], signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    try {
      for (const { args, input } of runs) await this.#run(["xdotool", ...args], signal, input);
    } catch (error) {
      // A key that was down when xdotool was ended would repeat for ever. This fails if the display has gone too.
      await Promise.allSettled([this.release()]);
      throw error;
    }
  }

  /** The size of a screenshot, and the number of the screen's pixels in one of its own. */
  async #measure(signal: AbortSignal): Promise<Size & { scale: number }> {
    const { width, height } = this.#display.size ?? (await this.#rootSize(signal));
    const scale = Math.max(1, width / MAX_SIDE, height / MAX_SIDE);
    return { width: Math.round(width / scale), height: Math.round(height / scale), scale };
  }

  /** The root window covers all monitors. */
  async #rootSize(signal: AbortSignal): Promise<Size> {
    const said = await this.#run(["xdotool", "search", "--maxdepth", "0", "--name", "", "getwindowgeometry"], signal);
    const [, width, height] = /Geometry: (\d+)x(\d+)/.exec(said) ?? [];
    if (!width || !height) throw new Refusal("failed", "xdotool did not report the size of the screen.");
    return { width: Number(width), height: Number(height) };
  }

  async #run(argv: readonly string[], signal?: AbortSignal, input = ""): Promise<string> {
    const { wrapper, env } = this.#display;
    signal?.throwIfAborted();
    const { stdout, stderr, failure, how } = await runProgram([...wrapper, ...argv], {
      cwd: "/",
      // xdotool reads text in the locale's encoding.
      env: { ...env, LC_ALL: "C.UTF-8", MAGICK_THREAD_LIMIT: "1" },
      input,
      signal,
      deadlineMs: DEADLINE_MS + input.length * MS_PER_CHARACTER,
    });
    signal?.throwIfAborted();
    if (failure) throw new Refusal("failed", `${argv[0]} ${how}. ${stderr.slice(-500).toWellFormed()}`.trim());
    return stdout;
  }
}
