import { command, wholeFeed } from "tau/kit";
import * as z from "zod/mini";

/** Pi's action for each command that has one. */
export const ACTIONS = new Map(
  Object.entries({
    "thread.new": "app.session.new",
    "thread.tree": "app.session.tree",
    "thread.fork": "app.session.fork",
    "thread.stop": "app.interrupt",
    "threads.search": "app.session.resume",
    "model.pick": "app.model.select",
    "transcript.detail": "app.tools.expand",
    "transcript.find": "tui.altScreen.search",
  }),
);

/** `keys` is by Pi's action, in Pi's spelling. */
const piKeys = z.object({ keys: z.record(z.string(), z.array(z.string())), problem: z.optional(z.string()) });
export type PiKeys = z.infer<typeof piKeys>;

export const keyFile = {
  path: "kit/tau.keybindings",
  protocol: {
    feed: wholeFeed("read", piKeys),
    messages: {
      /** Without `keys`, takes the action out of the file. */
      set: command("write", {
        action: z.enum([...ACTIONS.values()]),
        keys: z.optional(z.array(z.string().check(z.maxLength(100))).check(z.maxLength(50))),
      }),
    },
  },
};
