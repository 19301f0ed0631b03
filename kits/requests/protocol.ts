import { command, repeatable, wholeFeed } from "tau/kit";
import * as z from "zod/mini";
import { threadId } from "../common/protocol.ts";

export { STATUS } from "./status.ts";

const text = z.string();
/** The worst comes first. */
export const CHECK_STATES = ["failed", "pending", "cancelled", "passed", "skipped"] as const;
const checkState = z.enum(CHECK_STATES);
export type CheckState = z.infer<typeof checkState>;
const check = z.object({
  name: text,
  state: checkState,
  url: z.optional(text),
  /** The line that the check has reported about itself. */
  summary: z.optional(text),
  /** What the forge finds its log by, if it has one. */
  job: z.optional(text),
});
export type Check = z.infer<typeof check>;

/** A comment or a review. */
const comment = z.object({
  id: text,
  author: text,
  authorId: z.optional(z.int()),
  body: text,
  at: z.number(),
  url: z.optional(text),
  /** `asked`: the author has been asked for a review. */
  verdict: z.optional(z.enum(["approved", "changes", "dismissed", "asked"])),
  /** The commit that a verdict is about. It is empty if the forge says only that it is not the latest. */
  commit: z.optional(text),
  /** A comment has this in common with its replies. */
  conversation: z.optional(text),
  /** `removed` means that `line` is one of the old version. `code` is that line's text. */
  place: z.optional(z.object({ path: text, line: z.optional(z.int()), removed: z.boolean(), code: z.optional(text) })),
  resolved: z.optional(z.boolean()),
  /** It was sent from Tau. */
  own: z.optional(z.boolean()),
});
export type Comment = z.infer<typeof comment>;

/** What the rail shows. `label` is the number as the forge writes it, such as `#12` or `!12`. */
export const summary = z.object({
  label: text,
  url: text,
  state: z.enum(["draft", "open", "merged", "closed"]),
  /** The worst of its checks. */
  verdict: z.optional(checkState),
});
export type Summary = z.infer<typeof summary>;

const request = z.extend(summary, {
  number: z.int(),
  title: text,
  body: text,
  base: text,
  /** The commit that it ends at. */
  head: text,
  checks: z.array(check),
  /** The forge reports a conflict with the base. */
  conflicts: z.optional(z.boolean()),
  /** The folder has commits that were not pushed. */
  unpushed: z.boolean(),
});
export type Request = z.infer<typeof request>;

const status = z.object({
  /** "pull request" or "merge request". Absent without a known forge. */
  noun: z.optional(text),
  branch: z.optional(text),
  request: z.optional(request),
  /** What is missing, or why the forge did not answer. */
  problem: z.optional(text),
});
export type Status = z.infer<typeof status>;

export const MAX_BODY_LENGTH = 65_000;
const wording = z.object({ title: text, body: text });
export type Wording = z.infer<typeof wording>;
const body = text.check(z.maxLength(MAX_BODY_LENGTH, "it can be up to 65,000 characters long"));
const fields = z.object({
  title: text.check(
    z.maxLength(250, "it can be up to 250 characters long"),
    z.regex(/^.*\S.*$/, "it must be one line"),
  ),
  body,
  draft: z.boolean(),
});
export type Fields = z.infer<typeof fields>;

const plan = z.extend(wording, { noun: text, branch: text, base: text, into: text, unpushed: z.boolean() });
export type Plan = z.infer<typeof plan>;

export const method = z.enum(["merge", "squash", "rebase"]);
export type Method = z.infer<typeof method>;

const reach = z.object({ name: text, hosts: z.array(text), problem: z.optional(text) });
export type Reach = z.infer<typeof reach>;

/** The providers that can be self-hosted, and the setting that names one for a host. */
export const SELF_HOSTED = { github: "GitHub", gitlab: "GitLab", gitea: "Forgejo or Gitea" };
export const SERVERS = "tau.requests/servers";

/** `thread` is the one whose row then shows the request. */
const where = { cwd: text, thread: z.optional(text.check(z.maxLength(200))) };
export type Where = z.infer<z.ZodMiniObject<typeof where>>;
/** Without it, no request is made while `TAU_OFFLINE` is set. */
const asked = z.boolean();

const onRequest = { ...where, number: z.int() };

/** What the user wants of a watch. Without `method`, a merge takes the first that the repository allows. */
export const watchOptions = z.object({ merge: z.boolean(), method: z.optional(method) });
export type WatchOptions = z.infer<typeof watchOptions>;

/** `outdatedTree` is a landing's `checkedTree`, once the watch has found that a merge would give other files. */
const shownWatch = z.extend(watchOptions, { outdatedTree: z.optional(text) });
export type ShownWatch = z.infer<typeof shownWatch>;

/** The watches, by their threads. */
export const watches = {
  path: "kit/tau.requests/watches",
  protocol: { feed: wholeFeed("read", z.record(text, shownWatch)), messages: {} },
};

// Every message uses the user's login to a forge.
export const requests = {
  path: "kit/tau.requests",
  protocol: {
    feed: wholeFeed("read", z.record(text, summary)),
    messages: {
      look: repeatable("write", { ...where, asked }, status),
      plan: repeatable("write", where, plan),
      suggest: repeatable("write", { ...where, base: text, model: text }, wording),
      open: command("write", { ...where, branch: text, base: text.check(z.minLength(1)), fields }, status),
      /** Also commits the work of `thread`, if that has a worktree. What is not given comes from the commits. */
      "push-and-open": command("write", { ...where, base: z.optional(text), fields: z.partial(fields) }, status),
      edit: command("write", { ...where, url: text, changes: z.partial(fields) }, status),
      methods: repeatable("write", where, z.array(method)),
      /** Refused unless the request still ends at `head`. */
      merge: command("write", { ...where, url: text, head: text, method }, status),
      /** Oldest first. There is no answer on a forge whose comments Tau does not read. */
      comments: repeatable("write", onRequest, z.optional(z.array(comment))),
      /** The end of a check's log. */
      log: repeatable("write", { ...onRequest, check }, text),
      /** Without `to`, it comments on the request as a whole. */
      reply: command("write", { ...onRequest, to: z.optional(text), body: body.check(z.regex(/\S/, "it is empty")) }),
      /** Sends the thread a prompt about a check, about comments, or else about the conflict with the base. */
      fix: command("write", {
        ...onRequest,
        thread: threadId,
        check: z.optional(check),
        comments: z.optional(z.array(text)),
      }),
      /** Watches the open request of the thread's branch, or changes the options of the thread's watch. */
      watch: command("write", { thread: threadId, ...watchOptions.shape }),
      unwatch: command("write", { thread: threadId }),
      /**
       * Commits and pushes the thread's work, creates its request unless one is open, and watches that. It answers once
       * this is stored, and the thread's status `request` tells the rest.
       */
      submit: command("write", { thread: threadId, ...watchOptions.shape, checkedTree: z.optional(text) }),
      /** Whether the forge refuses the user's pushes to that branch. There is no answer without a forge or a login. */
      "is-protected": repeatable("write", { cwd: text, branch: text }, z.optional(z.boolean())),
      reach: repeatable("write", { asked }, z.array(reach)),
    },
  },
};
