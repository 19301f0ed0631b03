// Reads the user's processes from the system. Windows shows no process's environment, so there the table is empty.
import { execFile, execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { uptime } from "node:os";
import { promisify } from "node:util";
import { applyGroupRecords, readGroupRecords } from "./process-groups.ts";
import { ON_WINDOWS } from "./process-trees.ts";

/** The environment variable by which Tau recognizes the processes that it started. */
export const TAG_VARIABLE = "TAU_PROCESS_TAG";
export const TAG_PATTERN = new RegExp(`(?:^|[\\0 ])${TAG_VARIABLE}=([^\\0 ]*)`);
export const ON_MAC = process.platform === "darwin";
const PS_OPTIONS = { encoding: "utf8", env: {}, maxBuffer: 1 << 28 } as const;
const PS_TABLE = ["-E", "-o", "pid=,ppid=,pgid=,stat=,etime=,command="];
/** Linux gives a process's start in hundredths of a second since the boot. */
const TICK_MS = 10;

export interface ProcessInfo {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
  readonly session: number;
  readonly startedAt: number;
  readonly tag?: string;
  /** It shows neither a tag nor an ordinary environment, so it may have been started with a tag. */
  readonly hidesEnvironment: boolean;
}

function tagIn(environment: string): Pick<ProcessInfo, "tag" | "hidesEnvironment"> {
  const tag = TAG_PATTERN.exec(environment)?.[1];
  const isOrdinary = /(^|[\0 ])HOME=/.test(environment) && /(^|[\0 ])PATH=/.test(environment);
  return { tag, hidesEnvironment: tag === undefined && !isOrdinary };
}

/** Returns nothing for another user's process, or one that has ended meanwhile. */
function readProcFile(pid: number, name: string): string | undefined {
  try {
    return readFileSync(`/proc/${pid}/${name}`, name === "cmdline" ? "utf8" : "latin1");
  } catch {
    return undefined;
  }
}

const ps = (...args: string[]): string[] => execFileSync("/bin/ps", ["-xww", ...args], PS_OPTIONS).split("\n");

export function processIds(): number[] {
  if (ON_WINDOWS) return [];
  return (ON_MAC ? ps("-o", "pid=") : readdirSync("/proc")).map(Number).filter(Boolean);
}

function tableOnLinux(): ProcessInfo[] {
  const bootedAt = Date.now() - uptime() * 1000;
  return processIds().flatMap((pid) => {
    const environment = readProcFile(pid, "environ");
    const stat = environment === undefined ? undefined : readProcFile(pid, "stat");
    const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ", 20);
    if (environment === undefined || fields === undefined || fields[0] === "Z") return [];
    const [parent = 0, group = 0, session = 0] = fields.slice(1, 4).map(Number);
    return { pid, parent, group, session, startedAt: bootedAt + Number(fields[19]) * TICK_MS, ...tagIn(environment) };
  });
}

/** Parses `[[days-]hours:]minutes:seconds`. */
function parseAgeMs(age: string): number {
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = age.split(/[-:]/).map(Number).toReversed();
  return (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000;
}

/** Parses what `ps` printed for `PS_TABLE` at the time `now`. It names no session, but marks each one's leader with an `s`. */
export function parsePsTable(lines: readonly string[], now: number): ProcessInfo[] {
  const rows = lines.flatMap((line) => {
    const [, pid, parent, group, state = "", age = ""] = /^ *(\d+) +(\d+) +(\d+) +(\S+) +(\S+)/.exec(line) ?? [];
    if (!pid || state[0] === "Z") return [];
    const ids = { pid: Number(pid), parent: Number(parent), group: Number(group) };
    return { ...ids, state, startedAt: now - parseAgeMs(age), shown: tagIn(line) };
  });
  const byId = new Map(rows.map((row) => [row.pid, row]));
  const sessionOf = (group: number): number => {
    const leader = byId.get(group);
    const above = leader && !leader.state.includes("s") ? byId.get(leader.parent) : undefined;
    return above && above.group !== group ? sessionOf(above.group) : group;
  };
  return rows.map(({ pid, parent, group, startedAt, shown }) => ({
    pid,
    parent,
    group,
    startedAt,
    session: sessionOf(group),
    ...shown,
  }));
}

export function readProcessTable(): ProcessInfo[] {
  const [records, now] = [readGroupRecords(), Date.now()];
  return applyGroupRecords(records, ON_MAC ? parsePsTable(ps(...PS_TABLE), now) : tableOnLinux());
}

/** The same on macOS, without waiting for `ps`. */
export async function readProcessTableOnMac(): Promise<ProcessInfo[]> {
  const [records, now] = [readGroupRecords(), Date.now()];
  const { stdout } = await promisify(execFile)("/bin/ps", ["-xww", ...PS_TABLE], PS_OPTIONS);
  return applyGroupRecords(records, parsePsTable(stdout.split("\n"), now));
}

export function commandLinesOf(pids: readonly number[]): string[] {
  if (!ON_MAC) return pids.map((pid) => readProcFile(pid, "cmdline")?.replaceAll("\0", " ").trim() ?? "");
  const lines = pids.length > 0 ? ps("-o", "pid=,command=") : [];
  return pids.map((pid) => lines.find((line) => Number.parseInt(line) === pid)?.replace(/^ *\d+ +/, "") ?? "");
}

/**
 * The processes whose tag starts with `tag`. A program can lose its tag, as by setting its title. It is still found by
 * its tagged parent or process group.
 */
export function taggedIn(table: readonly ProcessInfo[], tag: string): ProcessInfo[] {
  const found = new Set(table.filter((row) => row.tag?.startsWith(tag)).map(({ pid }) => pid));
  for (let size = 0; found.size > size;) {
    size = found.size;
    for (const { pid, parent, group } of table) if (found.has(parent) || found.has(group)) found.add(pid);
  }
  return table.filter(({ pid }) => found.has(pid));
}

/** Sorts parents before their children. A shell that saw its program killed would go on to its next command. */
export function parentsFirst(processes: readonly ProcessInfo[]): ProcessInfo[] {
  const byId = new Map(processes.map((row) => [row.pid, row]));
  const depthOf = (row: ProcessInfo | undefined): number => (row ? 1 + depthOf(byId.get(row.parent)) : 0);
  return processes.toSorted((a, b) => depthOf(a) - depthOf(b));
}

/** For each tag, the ids of the processes that have it, and of their descendants. */
export function findTagged(tags: readonly string[]): number[][] {
  const table = tags.length > 0 ? readProcessTable() : [];
  return tags.map((tag) => taggedIn(table, tag).map(({ pid }) => pid));
}
