import { hash } from "node:crypto";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { services } from "tau/kit/host";
import * as z from "zod/mini";
import type { Peer } from "../common/api.ts";
import type { KitHost } from "../common/host-api.ts";

export const PROFILE_FILE = "profile.json";
export const SCRATCH_KEY = "scratch";

/** The browser's temporary folder. It cannot be in the state folder, because its sockets need short paths. */
export async function removeScratchFolder(store: KitHost["store"]): Promise<void> {
  const left = await store.read(SCRATCH_KEY, z.string());
  if (!left) return;
  try {
    await rm(left, { recursive: true, force: true, maxRetries: 3 });
    await store.write(SCRATCH_KEY, undefined);
  } catch (error) {
    console.error(`Preview's temporary folder ${left} could not be removed:`, error);
  }
}

/** Holds a thread's screenshots and profile. A draft's id comes from a client, so it is never a path. */
export async function folderOf(peer: Peer, thread: string, kitFolder = "preview"): Promise<string> {
  return join((await peer.ask(services, "folders", {})).state, kitFolder, hash("sha256", thread).slice(0, 32));
}
