// Runs outside one thread's sandbox: its network proxy, the door for commands, and the ports of its servers.
// The sandbox library keeps its state in its module, so each thread needs a process of its own.
import { timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer as createHttpServer, request } from "node:http";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SandboxManager } from "@anthropic-ai/sandbox-runtime";
import { joinStreams } from "./join-streams.ts";
import type { FromSupervisor, SandboxPlan, ToSupervisor } from "./messages.ts";
import { watchMounts } from "./mount-watch.ts";
import { PortForwarder } from "./port-forwarder.ts";
import { configFor, SandboxedServer } from "./sandboxed-server.ts";

const POLL_MS = 250;
const TOKEN_LENGTH = 32;
const TOKEN_DEADLINE_MS = 60_000;

const decisions = new Map<number, (refusal?: string) => void>();
let nextDecision = 0;
let isEnding = false;

const report = (message: FromSupervisor): unknown => process.connected && process.send?.(message);

function end(message?: FromSupervisor): void {
  if (isEnding) return;
  isEnding = true;
  // The library ends its own processes as this one exits, and Linux ends all that ran inside.
  if (message && process.connected) process.send?.(message, () => process.exit());
  else process.exit();
}

const fail = (error: unknown): void =>
  end({ type: "failed", reason: error instanceof Error ? error.message : String(error) });

async function decide({ host }: { host: string }): Promise<true | { allow: false; reason: string }> {
  const id = nextDecision++;
  report({ type: "host-wanted", id, host });
  const reason = await new Promise<string | undefined>((resolve) => decisions.set(id, resolve));
  decisions.delete(id);
  return reason === undefined || { allow: false, reason };
}

async function portOf(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

/** Passes on requests for Tau's tools, and nothing else that the host's port serves. */
function toolRelay(url: string): Server {
  return createHttpServer({ requestTimeout: 0 }, (incoming, response) => {
    const headers = { ...incoming.headers, host: new URL(url).host };
    const sent = request(url, { method: incoming.method, headers }, (answer) => {
      response.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
      answer.on("error", () => response.destroy()).pipe(response);
    });
    response.on("close", () => sent.destroy());
    incoming.pipe(sent.on("error", () => response.destroy()));
  });
}

/** Calls `admitted` once a connection has sent one of the servers' tokens. */
function admit(socket: Socket, servers: readonly SandboxedServer[], admitted: (server: SandboxedServer) => void): void {
  socket.on("error", () => socket.destroy()).setTimeout(TOKEN_DEADLINE_MS, () => socket.destroy());
  socket.on("readable", function read() {
    const given = socket.read(TOKEN_LENGTH) as Buffer | null;
    if (!given) return;
    socket.off("readable", read).setTimeout(0);
    const server = servers.find(
      ({ token }) => given.length === TOKEN_LENGTH && timingSafeEqual(given, Buffer.from(token)),
    );
    if (server) admitted(server);
    else socket.destroy();
  });
}

async function supervise({ commands, agent, mounted, localServers }: SandboxPlan): Promise<void> {
  const findReplaced = watchMounts(mounted);
  const checkMounts = (): void => {
    const path = findReplaced();
    if (path !== undefined) end({ type: "path-replaced", path });
  };

  // Without its filter for system calls, the library would only warn, and leave sockets such as Docker's open.
  const { errors, warnings } = SandboxManager.checkDependencies();
  const problem = errors[0] ?? warnings.find((warning) => warning.includes("seccomp"));
  if (problem !== undefined) throw new Error(problem);
  await SandboxManager.initialize(configFor(commands, localServers), decide);

  const servers: SandboxedServer[] = [];
  let connections = 0;
  const door = createServer({ noDelay: true }, (socket) =>
    admit(socket, servers, (server) => {
      checkMounts();
      if (isEnding) return void socket.destroy();
      connections++;
      socket.on("close", () => connections--);
      joinStreams(socket, server.open("/run"));
    }),
  );
  const doorPort = await portOf(door);
  const toolPort = agent ? await portOf(toolRelay(agent.mcpUrl)) : 0;
  const script = join(import.meta.dirname, "inside.program.cjs");
  const [forCommands, forAgent] = await Promise.all([
    SandboxedServer.start(script, commands, localServers),
    agent &&
      SandboxedServer.start(script, { ...agent, localPorts: [...agent.localPorts, doorPort, toolPort] }, localServers),
  ]);
  servers.push(forCommands, ...(forAgent ? [forAgent] : []));
  for (const server of servers) void server.exited.then(fail);
  const keyOf = ({ token }: SandboxedServer): string => `${doorPort}:${token}`;
  const agentKey = forAgent && { key: keyOf(forAgent), mcpUrl: `http://127.0.0.1:${toolPort}/mcp` };
  report({ type: "started", keys: { commands: keyOf(forCommands), agent: agentKey } });

  const ports = new PortForwarder(
    (port) => forCommands.open(`/port/${port}`),
    (port) => report({ type: "port-taken", port }),
  );
  // This has a timer of its own, so that a command cannot hold it up by stalling the server.
  setInterval(checkMounts, POLL_MS);
  for (let wasBusy = false; ; await sleep(POLL_MS)) {
    const status = await forCommands.status();
    ports.forward(status.ports);
    const isBusy = connections > 0 || status.hasProcesses;
    if (isBusy !== wasBusy) report({ type: isBusy ? "busy" : "idle" });
    wasBusy = isBusy;
  }
}

process.on("disconnect", () => end());
process.on("message", (message: ToSupervisor) => {
  if (message.type !== "start") return decisions.get(message.id)?.(message.refusal);
  process.on("exit", () => rmSync(message.folder, { recursive: true, force: true }));
  supervise(message.plan).catch(fail);
});
