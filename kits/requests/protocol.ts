import { command, repeatable, wholeFeed } from "tau/kit";
import * as z from "zod/mini";

const text = z.string();
const checkState = z.enum(["failed", "pending", "passed", "skipped"]);
export type CheckState = z.infer<typeof checkState>;
const check = z.object({ name: text, state: checkState, url: z.optional(text) });
export type Check = z.infer<typeof check>;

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
const fields = z.object({
  title: text.check(z.maxLength(250, "it holds at most 250 characters"), z.regex(/^.*\S.*$/, "it takes one line")),
  body: text.check(z.maxLength(MAX_BODY_LENGTH, "it holds at most 65,000 characters")),
  draft: z.boolean(),
});
export type Fields = z.infer<typeof fields>;

const plan = z.extend(wording, { noun: text, branch: text, base: text, into: text, unpushed: z.boolean() });
export type Plan = z.infer<typeof plan>;

const method = z.enum(["merge", "squash", "rebase"]);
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
      edit: command("write", { ...where, url: text, changes: z.partial(fields) }, status),
      methods: repeatable("write", where, z.array(method)),
      /** Refused unless the request still ends at `head`. */
      merge: command("write", { ...where, url: text, head: text, method }, status),
      reach: repeatable("write", { asked }, z.array(reach)),
    },
  },
};
