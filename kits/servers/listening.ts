// Finds the TCP ports that processes listen on, and the address to show for them.
import { readdir, readFile, readlink } from "node:fs/promises";
import { runProgram } from "tau/kit/host";
import { isLoopbackName } from "../common/protocol.ts";

const LSOF_DEADLINE_MS = 5000;
/** Node's debugger, which is never the page that the user wants. */
const DEBUGGER_PORT = 9229;

/** A process may end, or close a file, while it is being read. A system without IPv6 has no table for it. */
function unlessGone(error: NodeJS.ErrnoException): undefined {
  if (!["ENOENT", "ESRCH", "EACCES", "EPERM", "EINVAL"].includes(error.code ?? "")) throw error;
}

/** The listening ports in a table such as /proc/net/tcp, by their sockets' names in /proc/PID/fd. */
function listenersIn(table = ""): [string, number][] {
  return table.split("\n").flatMap((line) => {
    const [, local = "", , state, , , , , , inode] = line.trim().split(/ +/);
    return state === "0A" ? [[`socket:[${inode}]`, Number.parseInt(local.slice(-4), 16)]] : [];
  });
}

async function portsOnLinux(pids: readonly number[]): Promise<Map<number, number[]>> {
  // A sandbox has a network namespace, and so a table, of its own.
  const tables = new Map<string | undefined, Promise<Map<string, number>>>();
  const readTable = async (pid: number): Promise<Map<string, number>> => {
    const read = ["tcp", "tcp6"].map((name) => readFile(`/proc/${pid}/net/${name}`, "latin1").catch(unlessGone));
    return new Map((await Promise.all(read)).flatMap(listenersIn));
  };
  const portsOf = async (pid: number): Promise<[number, number[]]> => {
    const names = (await readdir(`/proc/${pid}/fd`).catch(unlessGone)) ?? [];
    const files = await Promise.all(names.map((name) => readlink(`/proc/${pid}/fd/${name}`).catch(unlessGone)));
    if (!files.some((file) => file?.startsWith("socket:"))) return [pid, []];
    const namespace = await readlink(`/proc/${pid}/ns/net`).catch(unlessGone);
    if (!tables.has(namespace)) tables.set(namespace, readTable(pid));
    const table = await tables.get(namespace);
    return [pid, files.flatMap((file = "") => table?.get(file) ?? [])];
  };
  return new Map(await Promise.all(pids.map(portsOf)));
}

/** Parses `lsof -F pn`, which prints a line for each process and then one for each of its addresses. */
export function parseLsof(output: string): Map<number, number[]> {
  const portsIn = (part: string): number[] => [...part.matchAll(/^n.*:(\d+)$/gm)].map(([, port]) => Number(port));
  return new Map(
    output
      .split(/^p/m)
      .slice(1)
      .map((part) => [Number.parseInt(part), portsIn(part)]),
  );
}

/** For each group of processes, its ports in ascending order. */
export async function listeningPorts(groups: readonly (readonly number[])[]): Promise<number[][]> {
  const pids = groups.flat();
  const lsof = ["/usr/sbin/lsof", "-nP", "-a", "-iTCP", "-sTCP:LISTEN", "-F", "pn", "-p", pids.join()];
  const ports =
    process.platform === "darwin" && pids.length > 0
      ? parseLsof((await runProgram(lsof, { deadlineMs: LSOF_DEADLINE_MS })).stdout)
      : await portsOnLinux(pids);
  return groups.map((group) => [...new Set(group.flatMap((pid) => ports.get(pid) ?? []))].toSorted((a, b) => a - b));
}

/** The addresses on this computer that a text names. */
export function localAddressesIn(text: string): URL[] {
  return [...text.matchAll(/https?:\/\/[\w.:[\]-]+:\d+(?:\/[\w./~%?=&-]*)?/g)].flatMap(([found]) => {
    const url = URL.parse(found.replace(/\.$/, "").replace(/\/\/(0\.0\.0\.0|\[::\]):/, "//localhost:"));
    return url && isLoopbackName(url.hostname) ? url : [];
  });
}

/** An address that the server has printed is preferred, since it has the right scheme and path. */
export function addressOf(
  ports: readonly number[],
  printed: readonly URL[] = [],
  assigned?: number,
): string | undefined {
  const named = printed.filter((url) => ports.includes(Number(url.port)));
  const port =
    ports.find((open) => open === assigned) ?? Number(named[0]?.port ?? ports.find((open) => open !== DEBUGGER_PORT));
  return port ? (named.find((url) => Number(url.port) === port)?.href ?? `http://localhost:${port}/`) : undefined;
}
