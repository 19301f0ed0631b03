// Reads the user's processes from the system. Windows shows no process's environment, so there the table is empty.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { ON_WINDOWS } from "./process-trees.ts";

/** The environment variable by which Tau recognizes the processes that it started. */
export const TAG_VARIABLE = "TAU_PROCESS_TAG";
export const TAG_PATTERN = new RegExp(`(?:^|[\\0 ])${TAG_VARIABLE}=([^\\0 ]*)`);
const ON_MAC = process.platform === "darwin";

export interface ProcessInfo {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
  readonly session: number;
  readonly tag?: string;
}

/** Returns nothing for another user's process, or one that has ended meanwhile. */
function readProcFile(pid: number, name: string): string | undefined {
  try {
    return readFileSync(`/proc/${pid}/${name}`, name === "cmdline" ? "utf8" : "latin1");
  } catch {
    return undefined;
  }
}

const ps = (...args: string[]): string[] =>
  execFileSync("/bin/ps", ["-xww", ...args], { encoding: "utf8", env: {}, maxBuffer: 1 << 28 }).split("\n");

export function processIds(): number[] {
  if (ON_WINDOWS) return [];
  return (ON_MAC ? ps("-o", "pid=") : readdirSync("/proc")).map(Number).filter(Boolean);
}

function tableOnLinux(): ProcessInfo[] {
  return processIds().flatMap((pid) => {
    const environment = readProcFile(pid, "environ");
    const stat = environment === undefined ? undefined : readProcFile(pid, "stat");
    const [state, parent, group, session] = stat?.slice(stat.lastIndexOf(")") + 2).split(" ", 4) ?? [];
    if (environment === undefined || state === undefined || state === "Z") return [];
    const tag = TAG_PATTERN.exec(environment)?.[1];
    return { pid, parent: Number(parent), group: Number(group), session: Number(session), tag };
  });
}

/** Parses `ps -E -o pid=,ppid=,pgid=,stat=,command=`. It names no session, but marks each one's leader with an `s`. */
export function parsePsTable(lines: readonly string[]): ProcessInfo[] {
  const rows = lines.flatMap((line) => {
    const [, pid, parent, group, state = ""] = /^ *(\d+) +(\d+) +(\d+) +(\S+)/.exec(line) ?? [];
    const tag = TAG_PATTERN.exec(line)?.[1];
    return pid && state[0] !== "Z"
      ? { pid: Number(pid), parent: Number(parent), group: Number(group), state, tag }
      : [];
  });
  const byId = new Map(rows.map((row) => [row.pid, row]));
  const sessionOf = (group: number): number => {
    const leader = byId.get(group);
    const above = leader && !leader.state.includes("s") ? byId.get(leader.parent) : undefined;
    return above && above.group !== group ? sessionOf(above.group) : group;
  };
  return rows.map(({ pid, parent, group, tag }) => ({ pid, parent, group, tag, session: sessionOf(group) }));
}

export function readProcessTable(): ProcessInfo[] {
  return ON_MAC ? parsePsTable(ps("-E", "-o", "pid=,ppid=,pgid=,stat=,command=")) : tableOnLinux();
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

/** For each tag, the ids of the processes that have it, and of their descendants. */
export function findTagged(tags: readonly string[]): number[][] {
  const table = tags.length > 0 ? readProcessTable() : [];
  return tags.map((tag) => taggedIn(table, tag).map(({ pid }) => pid));
}
