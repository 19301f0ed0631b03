// A `pi` with the bridge claims its session in a file named after its process. The claim ends with that process.
import { hash } from "node:crypto";
import { readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { jsonOf } from "../../../machines/json.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { unlessGone } from "../../system/folders.ts";
import { birthOf } from "../../system/process-birth.ts";
import { ON_WINDOWS } from "../../system/process-trees.ts";

/** Every version of the bridge must keep these fields, or a newer Tau would not see an older `pi`'s claim. */
const claim = z.object({
  pid: z.int().check(z.positive()),
  birth: z.string(),
  thread: z.string(),
  journal: z.string(),
  /** When it opened the session. Of two claims to one, the older counts. */
  since: z.number(),
  version: z.string(),
  token: z.string(),
});
export type Claim = z.infer<typeof claim>;

export const claimsFolder = (agentDir: string): string => join(agentDir, "tau-bridge");
export const claimPath = (folder: string, pid: number): string => join(folder, `${pid}.json`);
const socketFile = (folder: string, pid: number): string => join(folder, `${pid}.sock`);

/** On Windows this is a named pipe, which has no private folder, so it gets a name that nobody can take first. */
export function socketPath(folder: string, { pid, token }: Pick<Claim, "pid" | "token">): string {
  return ON_WINDOWS ? `\\\\.\\pipe\\tau-bridge-${hash("sha256", token)}` : socketFile(folder, pid);
}

export function removeClaim(folder: string, pid: number): void {
  for (const path of [claimPath(folder, pid), socketFile(folder, pid)]) rmSync(path, { force: true });
}

function readClaim(path: string): Claim | undefined {
  const text = unlessGone(() => readFileSync(path, "utf8"));
  // A claim is written atomically, so an unreadable one was left by a power cut.
  return claim.safeParse(jsonOf(text ?? "")).data;
}

/** The claims of living processes, oldest first. Those of the dead are cleared away. */
export function liveClaims(folder: string): Claim[] {
  const names = unlessGone(() => readdirSync(folder))?.filter((name) => /^\d+\.json$/.test(name)) ?? [];
  const claims = names.flatMap((name) => readClaim(join(folder, name)) ?? []);
  const live = claims.filter(({ pid, birth }) => birthOf(pid) === birth);
  for (const dead of claims) if (!live.includes(dead)) removeClaim(folder, dead.pid);
  return live.toSorted((one, other) => one.since - other.since);
}

export function isFor({ journal: claimed }: Claim, journal: string): boolean {
  const real = (path: string): string => unlessGone(() => realpathSync.native(path)) ?? path;
  return real(claimed) === real(journal);
}

export const holding = ({ pid }: Claim): string => `\`pi\` (process ${pid}) has this session open in a terminal`;

/** Call it before each write to a session file. */
export function refuseIfClaimed(folder: string, journal: string): void {
  const owner = liveClaims(folder).find((found) => isFor(found, journal));
  if (owner)
    throw new Refusal("busy", `${holding(owner)} and only it can change the session. Do this there, or quit it first.`);
}
