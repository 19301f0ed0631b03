// What each tool does on a screen that is open.
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "tau/kit";
import type { Peer } from "../common/api.ts";
import type { Call } from "../common/host-api.ts";
import type { Action, OpenScreen, Picture, Point, Size } from "./driver.ts";
import { parseChord } from "./keys.ts";
import { launch } from "./launch.ts";
import type { ToolUse } from "./tools.ts";

/** How long programs get to draw the result of an action before a screenshot is taken. */
const DRAWING_MS = 400;
const MAX_TITLE_LENGTH = 200;

export interface Outcome {
  readonly text: string;
  readonly picture?: Picture;
}

export class AgentCalls {
  readonly #peer: Peer;
  readonly #screen: OpenScreen;
  /** The size of the agent's last screenshot. */
  #size: Size | undefined;
  #actedAt = -Infinity;

  constructor(peer: Peer, screen: OpenScreen) {
    this.#peer = peer;
    this.#screen = screen;
  }

  async run(use: ToolUse, call: Call, signal: AbortSignal): Promise<Outcome> {
    const { driver } = this.#screen;
    if (use.tool === "screenshot") return this.#look(signal);
    if (use.tool === "windows") {
      const lines = (await driver.windows(signal)).map(
        ({ id, title }) => `${id}: ${JSON.stringify(title.slice(0, MAX_TITLE_LENGTH))}`,
      );
      return { text: lines.join("\n") || "No window is open." };
    }
    if (use.tool === "launch") {
      const said = await launch(this.#peer, this.#screen, { ...call, input: use.input }, signal);
      this.#actedAt = performance.now();
      const { text, picture } = await this.#look(signal);
      return { text: `${said}\n${text}`, picture };
    }
    if (use.tool === "focus" && !(await driver.windows(signal)).some(({ id }) => id === use.input.window))
      throw new Refusal("not-found", `No window has the id ${use.input.window}. computer_windows lists them.`);
    await driver.act(this.#actionFor(use), signal);
    this.#actedAt = performance.now();
    return { text: "Done." };
  }

  async #look(signal: AbortSignal): Promise<Outcome> {
    await sleep(Math.max(0, this.#actedAt + DRAWING_MS - performance.now()), undefined, { signal });
    const picture = await this.#screen.driver.capture(signal);
    const { width, height } = picture;
    this.#size = { width, height };
    return { text: `The screenshot is ${width} × ${height} pixels.`, picture };
  }

  #actionFor({ tool, input }: Exclude<ToolUse, { tool: "launch" | "screenshot" | "windows" }>): Action {
    switch (tool) {
      case "click":
        return { type: tool, at: this.#onScreen(input), button: input.button ?? "left", count: input.count ?? 1 };
      case "drag":
        return { type: tool, from: this.#onScreen(input), to: this.#onScreen({ x: input.toX, y: input.toY }) };
      case "scroll":
        return { type: tool, at: this.#onScreen(input), direction: input.direction, amount: input.amount ?? 3 };
      case "type":
        return { type: tool, text: input.text };
      case "press":
        return { type: tool, chord: parseChord(input.key) };
      case "focus":
        return { type: tool, window: input.window };
    }
  }

  /** The pointer would stop at the edge, and click whatever is there. */
  #onScreen({ x, y }: Point): Point {
    if (!this.#size) throw new Refusal("invalid", "Take a screenshot first, since positions are its pixels.");
    const { width, height } = this.#size;
    if (x < width && y < height) return { x, y };
    throw new Refusal("invalid", `${x}, ${y} is outside the screenshot, which is ${width} × ${height} pixels.`);
  }
}
