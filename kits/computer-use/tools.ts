// Every request to a model carries these descriptions, so they are short.
import * as z from "zod/mini";
import { agentCommand } from "../servers/host-api.ts";
import { MAX_TEXT_LENGTH } from "./protocol.ts";

const pixel = z.number().check(z.minimum(0));
const point = { x: pixel, y: pixel };
const between = (least: number, most: number) => z.optional(z.int().check(z.minimum(least), z.maximum(most)));

export const TOOLS = {
  launch: {
    description:
      "Start a desktop program with a shell command, on the screen of the computer tools. Returns a screenshot. For a web page, prefer the preview tools.",
    parameters: agentCommand,
    runsCommand: true,
  },
  screenshot: {
    description:
      "A picture of the screen. Positions in the computer tools are its pixels. Take one to see what an action did.",
    parameters: z.object({}),
    readOnly: true,
  },
  windows: { description: "List the open windows, with their ids.", parameters: z.object({}), readOnly: true },
  focus: { description: "Bring a window to the front.", parameters: z.object({ window: z.int() }) },
  click: {
    description: "Click at a position. A count of 2 is a double click.",
    parameters: z.object({ ...point, button: z.optional(z.enum(["left", "middle", "right"])), count: between(1, 3) }),
  },
  drag: {
    description: "Drag from one position to another.",
    parameters: z.object({ ...point, toX: pixel, toY: pixel }),
  },
  type: {
    description: "Type text where the focus is.",
    parameters: z.object({
      text: z
        .string()
        .check(
          z.maxLength(MAX_TEXT_LENGTH, "up to 10,000 characters can be typed at once"),
          z.regex(/^[^\0]+$/, "the text cannot be empty or contain a NUL character"),
        ),
    }),
  },
  press: { description: "Press a key, like Enter or Control+s.", parameters: z.object({ key: z.string() }) },
  scroll: {
    description: "Turn the wheel at a position, by `amount` notches.",
    parameters: z.object({ ...point, direction: z.enum(["up", "down", "left", "right"]), amount: between(1, 50) }),
  },
};

export type ToolName = keyof typeof TOOLS;

/** A tool's name with its input. */
export type ToolUse = {
  [Name in ToolName]: { tool: Name; input: z.infer<(typeof TOOLS)[Name]["parameters"]> };
}[ToolName];
