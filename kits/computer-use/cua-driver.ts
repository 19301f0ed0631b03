// The real screen of a Mac, through the MCP server of the user's cua-driver.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { type CallToolResult, CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { Refusal } from "tau/kit";
import * as z from "zod/mini";
import { type Action, type DesktopWindow, type Driver, MAX_SIDE, type Picture } from "./driver.ts";
import type { Chord } from "./keys.ts";

const DEADLINE_MS = 180_000;
const DESKTOP = { target: { kind: "desktop", display_id: "primary" } };

const windowList = z.object({
  windows: z.array(
    z.object({ window_id: z.number(), pid: z.number(), app_name: z.string(), title: z.nullish(z.string()) }),
  ),
});

/** The key that a Mac calls Delete is Backspace, and deletes forwards with Fn. */
function keyArguments({ key, modifiers }: Chord): { key: string; modifiers: string[] } {
  const held = modifiers.map((modifier) => (modifier === "super" ? "cmd" : modifier));
  return {
    key: key === "BackSpace" ? "delete" : key.replace("Page_", "page").toLowerCase(),
    modifiers: key === "Delete" ? [...held, "fn"] : held,
  };
}

export class CuaDriver implements Driver {
  readonly #client: Client;

  private constructor(client: Client) {
    this.#client = client;
  }

  static async start(
    program: string,
    env: NodeJS.ProcessEnv,
    cleanUp: AsyncDisposableStack,
    ended: () => void,
  ): Promise<CuaDriver> {
    const client = new Client({ name: "tau", version: "1" });
    cleanUp.defer(() => client.close());
    await client.connect(
      new StdioClientTransport({
        command: program,
        args: ["mcp"],
        env: env as Record<string, string>,
        stderr: "ignore",
      }),
    );
    client.onclose = ended;
    cleanUp.defer(() => void (client.onclose = undefined));
    return new CuaDriver(client);
  }

  /** The driver maps later positions from this smaller picture back to the screen. */
  async capture(signal: AbortSignal): Promise<Picture> {
    const { content } = await this.#call("get_desktop_state", { max_image_dimension: MAX_SIDE }, signal);
    const image = content.find((part) => part.type === "image");
    if (image?.mimeType !== "image/png")
      throw new Refusal("failed", "cua-driver did not return a picture of the screen.");
    const bytes = Buffer.from(image.data, "base64");
    // A PNG's header has its width and height at these places.
    return { mime: "image/png", bytes, width: bytes.readUInt32BE(16), height: bytes.readUInt32BE(20) };
  }

  async windows(signal: AbortSignal): Promise<(DesktopWindow & { pid: number })[]> {
    const { structuredContent } = await this.#call("list_windows", { on_screen_only: true }, signal);
    return windowList.parse(structuredContent).windows.map(({ window_id: id, pid, app_name: app, title }) => ({
      id,
      pid,
      title: title ? `${app}: ${title}` : app,
    }));
  }

  async act(action: Action, signal: AbortSignal): Promise<void> {
    await this.#call(...(await this.#requestFor(action, signal)), signal);
  }

  async #requestFor(action: Action, signal: AbortSignal): Promise<[string, Record<string, unknown>]> {
    switch (action.type) {
      case "click":
        return ["click", { ...DESKTOP, ...action.at, button: action.button, count: action.count }];
      case "drag": {
        const { from, to } = action;
        return ["drag", { ...DESKTOP, from_x: from.x, from_y: from.y, to_x: to.x, to_y: to.y }];
      }
      case "scroll":
        return ["scroll", { ...DESKTOP, ...action.at, direction: action.direction, amount: action.amount }];
      case "type":
        return ["type_text", { ...DESKTOP, text: action.text }];
      case "press":
        return ["press_key", { ...DESKTOP, ...keyArguments(action.chord) }];
      case "focus": {
        const pid = (await this.windows(signal)).find(({ id }) => id === action.window)?.pid;
        return ["bring_to_front", { pid, window_id: action.window }];
      }
    }
  }

  async #call(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    const answer = await this.#client.callTool({ name, arguments: input }, undefined, { signal, timeout: DEADLINE_MS });
    const result = CallToolResultSchema.parse(answer);
    if (!result.isError) return result;
    const reason = result.content.flatMap((part) => (part.type === "text" ? part.text : [])).join(" ");
    throw new Refusal("failed", `cua-driver refused ${name}. ${reason}`);
  }
}
