// Hosts on different state folders share Pi's sessions and the worktrees, so each lists its work in a file.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod/mini";
import { jobRequest } from "../../machines/protocol/job.ts";
import { unlessGone } from "./folders.ts";
import { birthOf } from "./process-birth.ts";

const hostActivity = z.object({
  birth: z.optional(z.string()),
  state: z.string(),
  /** Those that are in a turn. */
  threads: z.array(
    z.object({ id: z.string(), cwd: z.string(), addedFolders: z.optional(z.readonly(z.array(z.string()))) }),
  ),
  /** Those that hold their locks. */
  jobs: z.array(z.pick(jobRequest, { checkout: true, otherCheckouts: true, thread: true, lock: true })),
});
export type HostActivity = z.infer<typeof hostActivity>;
export type Activity = Pick<HostActivity, "threads" | "jobs">;

export interface OtherHosts {
  /** Tells the others what this host is doing. */
  publish(activity: Activity): void;
  read(): HostActivity[];
}

const folder = (): string => join(homedir(), ".tau", "activity");
const fileOf = (pid: number): string => join(folder(), `${pid}.json`);

/** `undefined` if that host is idle or has ended. The file of one that has ended is removed. */
export function activityOf(pid: number): HostActivity | undefined {
  const text = unlessGone(() => readFileSync(fileOf(pid), "utf8"));
  const birth = birthOf(pid);
  // The text is searched before it is parsed, since a power cut may have left any part of it.
  if (birth !== undefined && text?.includes(JSON.stringify(birth)))
    return hostActivity.safeParse(JSON.parse(text)).data;
  if (birth === undefined) for (const end of ["", ".part"]) rmSync(fileOf(pid) + end, { force: true });
  return undefined;
}

export function otherHosts(state: string, logError: (message: string, error: unknown) => void): OtherHosts {
  const file = fileOf(process.pid);
  let birth: string | undefined;
  let published = JSON.stringify({ threads: [], jobs: [] });
  return {
    publish(activity) {
      const text = JSON.stringify(activity);
      if (text === published) return;
      try {
        if (activity.threads.length + activity.jobs.length === 0) rmSync(file, { force: true });
        else {
          mkdirSync(folder(), { recursive: true, mode: 0o700 });
          birth ??= birthOf(process.pid);
          writeFileSync(`${file}.part`, JSON.stringify({ birth, state, ...activity }));
          renameSync(`${file}.part`, file);
        }
        published = text;
      } catch (error) {
        logError(`${file} could not be written`, error);
      }
    },
    read() {
      const pids = new Set(unlessGone(() => readdirSync(folder()))?.map((name) => Number.parseInt(name)));
      return [...pids].flatMap((pid) => (pid > 0 && pid !== process.pid && activityOf(pid)) || []);
    },
  };
}
