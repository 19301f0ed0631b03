import * as z from "zod/mini";
import { manifest } from "../kit/manifest.ts";
import { command, repeatable, wholeFeed } from "./actor.ts";

const kitInfo = z.object({
  manifest,
  /** `installed`: in ~/.tau/kits. `linked`: a folder under development. `project`: in a project's .tau/kits. */
  origin: z.enum(["bundled", "installed", "linked", "project"]),
  folder: z.optional(z.string()),
  /** The only project that the kit applies to. */
  project: z.optional(z.string()),
  /** `on` includes a host part that waits for its first use. */
  status: z.enum(["off", "ungranted", "starting", "on", "failed"]),
  /** It has a stylesheet and no other part. */
  isTheme: z.optional(z.boolean()),
  problem: z.optional(z.string()),
  /** The hash that the user's grant is bound to. */
  approvalHash: z.optional(z.string()),
  /** It was granted, but has changed since. */
  changed: z.optional(z.boolean()),
  /** The addresses of what was built for the page. */
  built: z.optional(z.object({ script: z.optional(z.string()), styles: z.optional(z.string()) })),
});
/** A kit as the host lists it: its manifest, origin and status. */
export type KitInfo = z.infer<typeof kitInfo>;

const kitList = z.object({
  kits: z.array(kitInfo),
  /** Folders that hold no kit that can be used, and why. */
  unusable: z.array(
    z.object({ folder: z.string(), id: z.optional(z.string()), problem: z.string(), removable: z.boolean() }),
  ),
});
export type KitList = z.infer<typeof kitList>;

const source = z.string().check(z.regex(/\S/, "the source is empty"), z.maxLength(4096));

/** The address of the list of kits, which also installs, allows and removes them. */
export const kits = {
  path: "kits",
  protocol: {
    feed: wholeFeed("read", kitList),
    messages: {
      /** Lists a project's own kits too. Nothing of them runs until it is granted. */
      look: repeatable("write", { project: z.string() }),
      /** Fetches a package, or with `link` takes a folder as it is. A folder is a full path. */
      install: command("owner", { source, link: z.optional(z.boolean()) }, kitInfo),
      /** `approvalHash` is that of the version which the user was shown. Answers once the kit runs or has failed. */
      grant: command("owner", { id: z.string(), approvalHash: z.string() }, kitInfo),
      /** Takes back its grant, and deletes what was installed. */
      remove: command("owner", { folder: z.string() }),
      restart: command("write", { id: z.string() }),
    },
  },
};
