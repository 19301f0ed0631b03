import * as z from "zod/mini";
import { repeatable, wholeFeed } from "./actor.ts";

const hostInfo = z.object({
  version: z.string(),
  safe: z.boolean(),
  home: z.string(),
  /** What the user should know about the host itself. */
  warnings: z.array(z.string()),
});
export type HostInfo = z.infer<typeof hostInfo>;

const finding = z.object({
  subject: z.string(),
  level: z.enum(["ok", "warning", "fault"]),
  text: z.string(),
  remedy: z.optional(z.string()),
});
export type Finding = z.infer<typeof finding>;

export const host = {
  path: "host",
  protocol: {
    feed: wholeFeed("read", hostInfo),
    messages: {
      /** The code of a sign-in link. Not a command, because a kept answer would keep the secret. */
      "sign-in-code": repeatable("owner", {}, z.string()),
      quit: repeatable("owner", {}),
      examine: repeatable("owner", { cwd: z.string() }, z.array(finding)),
      /** Folders whose path starts with `prefix`, for completing a project's path. */
      folders: repeatable("write", { prefix: z.string() }, z.array(z.string())),
      /** The real path of a folder, or a refusal that names it. */
      "resolve-folder": repeatable("write", { path: z.string() }, z.string()),
    },
  },
};
export type HostProtocol = typeof host.protocol;
