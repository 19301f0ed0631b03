import { command, isOlder, repeatable, wholeFeed } from "tau/kit";
import * as z from "zod/mini";

export const installedServer = z.object({ version: z.string(), sha256: z.string() });
export type InstalledServer = z.infer<typeof installedServer>;

const status = z.object({
  /** `waiting`: for the end of a turn. */
  state: z.enum(["idle", "downloading", "unpacking", "waiting", "finishing"]),
  /** What the change under way, or the last one, is for. */
  goal: z.enum(["install", "remove"]),
  /** The progress of the download, or of the unpacking. */
  progress: z.optional(z.object({ done: z.number(), total: z.number() })),
  /** Where the program is, once it is installed. */
  executable: z.string(),
  installed: z.optional(installedServer),
  offered: z.optional(z.extend(installedServer, { size: z.number(), from: z.string() })),
  /** Why nothing can be downloaded. */
  obstacle: z.optional(z.string()),
  /** Why the last change failed. */
  problem: z.optional(z.string()),
});
export type Status = z.infer<typeof status>;

/** Google's ACP server for Antigravity, which every instance of that runtime shares. */
export const antigravityServer = {
  path: "kit/tau.acp",
  protocol: {
    // It can quote the address of the download, which is a kit setting.
    feed: wholeFeed("write", z.nullable(status)),
    messages: {
      "newer-version": repeatable("write", {}, z.optional(z.string())),
      /** Each of these answers at once, and the feed reports the progress. */
      download: command("write", {}),
      remove: command("write", {}),
      cancel: command("write", {}),
    },
  },
};

/** The version on offer, if it is newer than the one that is installed. */
export function updateIn({ installed, offered }: Status): string | undefined {
  return installed && offered && isOlder(installed.version, offered.version) ? offered.version : undefined;
}
