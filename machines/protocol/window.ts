import * as z from "zod/mini";
import { repeatable, wholeFeed } from "./actor.ts";

/** A row of a menu that the system draws. Without a label it is a separator. */
const menuRow = z.object({
  id: z.int(),
  label: z.optional(z.string()),
  checked: z.optional(z.boolean()),
  disabled: z.optional(z.boolean()),
  get rows() {
    return z.optional(z.array(menuRow));
  },
});
export type MenuRow = z.infer<typeof menuRow>;

const quitAnswer = z.enum(["stop", "leave", "cancel"]);
export type QuitAnswer = z.infer<typeof quitAnswer>;

const quitQuestion = z.object({ title: z.string(), text: z.string(), stop: z.string(), leave: z.optional(z.string()) });
export type QuitQuestion = z.infer<typeof quitQuestion>;

const updateState = z.object({
  status: z.enum(["off", "idle", "checking", "downloading", "ready"]),
  version: z.optional(z.string()),
  problem: z.optional(z.string()),
});
export type UpdateState = z.infer<typeof updateState>;

const windowState = z.object({
  host: z.object({
    status: z.enum(["starting", "online", "away", "failed"]),
    reason: z.optional(z.string()),
    origin: z.optional(z.string()),
    log: z.string(),
  }),
  /** The chord to quit was pressed once. */
  quitHint: z.boolean(),
  quitQuestion: z.optional(quitQuestion),
  update: updateState,
  notes: z.optional(z.object({ version: z.string(), text: z.string() })),
  notificationProblem: z.optional(z.string()),
  /** How far the system's window buttons reach into the page from its left edge, in its own pixels. */
  buttonsInset: z.number(),
});
export type WindowState = z.infer<typeof windowState>;

/** The window's process, as its page sees it. */
export const appWindow = {
  path: "window",
  protocol: {
    feed: wholeFeed("owner", windowState),
    messages: {
      copy: repeatable("owner", { text: z.string() }),
      /** Pastes the clipboard's plain text into the focused element. */
      "paste-text": repeatable("owner", {}),
      /** Answers with the id of the row that was chosen. */
      menu: repeatable("owner", { rows: z.array(menuRow), x: z.number(), y: z.number() }, z.optional(z.int())),
      /** The dialog starts in the folder that holds `beside`. */
      "pick-folder": repeatable("owner", { title: z.string(), beside: z.optional(z.string()) }, z.optional(z.string())),
      notify: repeatable("owner", { title: z.string(), body: z.string(), tag: z.string() }),
      dismiss: repeatable("owner", { tag: z.string() }),
      badge: repeatable("owner", { count: z.int().check(z.minimum(0)) }),
      theme: repeatable("owner", { theme: z.enum(["system", "light", "dark"]) }),
      "start-host": repeatable("owner", {}),
      "show-log": repeatable("owner", {}),
      quit: repeatable("owner", { intent: z.enum(["quit", "relaunch", "update"]) }),
      "answer-quit": repeatable("owner", { answer: quitAnswer }),
      "check-updates": repeatable("owner", {}, updateState),
      notes: repeatable("owner", { shown: z.boolean() }),
    },
  },
};

const pageRequest = z.union([z.object({ project: z.string() }), z.object({ command: z.string() })]);
export type PageRequest = z.infer<typeof pageRequest>;

/** The page, as the window's process sees it. */
export const windowPage = {
  path: "page",
  protocol: {
    messages: {
      show: repeatable("owner", { request: pageRequest }),
      "notice-clicked": repeatable("owner", { tag: z.string() }),
    },
  },
};
