// The first process in a sandbox. It starts every command, so that they share one network and outlive each other.
// The supervisor speaks HTTP/2 to it over standard input and output, which gives each command a stream of its own.
import { chmodSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { request } from "node:http";
import { performServerHandshake, type ServerHttp2Stream } from "node:http2";
import { connect, createServer } from "node:net";
import { Duplex } from "node:stream";
import { json } from "node:stream/consumers";
import { joinStreams } from "./join-streams.ts";
import type { InsideStatus, Limits } from "./messages.ts";
import { runCommand } from "./run-command.ts";

const ON_LINUX = process.platform === "linux";
const LISTENING = /^ *\d+: [\dA-F]+:([\dA-F]{4}) \S+ 0A /gm;

const processes = (): string[] => readdirSync("/proc").filter((name) => /^\d+$/.test(name));

function listeningPorts(): number[] {
  const tables = readdirSync("/proc/net").filter((name) => /^tcp6?$/.test(name));
  const text = tables.map((name) => readFileSync(`/proc/net/${name}`, "utf8")).join("");
  return Array.from(text.matchAll(LISTENING), ([, port = ""]) => Number.parseInt(port, 16));
}

/** A sandbox on Linux has a loopback interface of its own, so an allowed port of the computer goes through the proxy. */
function relay(port: number): Promise<void> {
  const proxy = new URL(process.env.HTTP_PROXY ?? "");
  const headers = { "Proxy-Authorization": `Basic ${btoa(decodeURIComponent(`${proxy.username}:${proxy.password}`))}` };
  const server = createServer({ noDelay: true, allowHalfOpen: true }, (socket) => {
    socket.on("error", () => socket.destroy());
    request({ host: "127.0.0.1", port: proxy.port, method: "CONNECT", path: `127.0.0.1:${port}`, headers })
      .on("connect", ({ statusCode }, tunnel, head) => {
        if (statusCode !== 200) return void (socket.destroy(), tunnel.destroy());
        socket.write(head);
        joinStreams(socket, tunnel);
      })
      .on("error", () => socket.destroy())
      .end();
  });
  return new Promise((resolve, reject) => server.on("error", reject).listen(port, "127.0.0.1", resolve));
}

let variables: NodeJS.ProcessEnv = {};
let ownPorts = new Set<number>();
let ownProcesses = new Set<string>();

async function setUp(limits: Limits): Promise<void> {
  // The rest of this process's variables were set by the sandbox library, and point programs to its proxy.
  const {
    PATH: _path,
    HOME: _home,
    PWD: _pwd,
    ELECTRON_RUN_AS_NODE: _node,
    TAU_PROCESS_TAG: _tag,
    ...set
  } = process.env;
  variables = { ...set, ...limits.variables };
  if (!ON_LINUX) return;
  for (const [path, target] of limits.links) symlinkSync(target, path);
  // A hidden folder is an empty one in memory. A write to it should fail, rather than succeed and be lost.
  const emptied = limits.hidden.filter(
    (path) => !limits.scratch?.includes(path) && !limits.writable.some((folder) => `${path}/`.startsWith(`${folder}/`)),
  );
  for (const folder of limits.keepsScratchFiles ? [] : emptied) {
    try {
      chmodSync(folder, 0o555);
    } catch {
      // It is a file, or lies in another hidden folder.
    }
  }
  await Promise.all(limits.localPorts.map(relay));
  ownPorts = new Set(listeningPorts());
  ownProcesses = new Set(processes());
}

function status(): InsideStatus {
  // macOS has no list of one sandbox's processes, so there it counts as busy until its thread's runtime closes.
  if (!ON_LINUX) return { ports: [], hasProcesses: true };
  return {
    ports: listeningPorts().filter((port) => !ownPorts.has(port)),
    hasProcesses: processes().some((pid) => !ownProcesses.has(pid)),
  };
}

async function answer(stream: ServerHttp2Stream, path: string): Promise<unknown> {
  const [, action, port] = path.split("/");
  stream.respond();
  if (action === "run") return runCommand(stream, variables);
  if (action === "port") return joinStreams(stream, connect({ host: "localhost", port: Number(port), noDelay: true }));
  if (action === "set-up") await setUp((await json(stream)) as Limits);
  return stream.end(JSON.stringify(status()));
}

performServerHandshake(Duplex.from({ readable: process.stdin, writable: process.stdout }))
  .on("close", () => process.exit())
  .on("stream", (stream, headers) => {
    stream.on("error", () => stream.destroy());
    answer(stream, headers[":path"] ?? "").catch((error: unknown) => {
      console.error(error);
      stream.destroy();
    });
  });
