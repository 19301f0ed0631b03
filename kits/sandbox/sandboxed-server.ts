// Starts the server inside a sandbox, and talks to it from the supervisor.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { statSync } from "node:fs";
import { type ClientHttp2Session, connect } from "node:http2";
import { Duplex } from "node:stream";
import { json } from "node:stream/consumers";
import { SandboxManager, type SandboxRuntimeConfig } from "@anthropic-ai/sandbox-runtime";
import { shellWord } from "../common/protocol.ts";
import type { InsideStatus, Limits } from "./messages.ts";

const STDERR_TAIL_LENGTH = 600;

const literal = (paths: readonly string[]) => paths.map((path) => ({ path, literal: true as const }));

export function configFor(limits: Limits, localServers: boolean): SandboxRuntimeConfig {
  // On Linux, a visible folder is mounted read-only over the writable ones in it. Hiding those has them mounted again.
  const covered = limits.writable.filter(
    (path) =>
      process.platform === "linux" &&
      statSync(path).isDirectory() &&
      limits.visible.some((folder) => path.startsWith(`${folder}/`)),
  );
  return {
    network: {
      allowedDomains: [...limits.hosts, ...limits.localPorts.map((port) => `127.0.0.1:${port}`)],
      deniedDomains: [],
      allowLocalPorts: [...limits.localPorts],
      allowLocalBinding: localServers,
    },
    filesystem: {
      denyRead: [...literal([...limits.hidden, ...covered]), ...limits.hiddenGlobs],
      allowRead: literal([...limits.visible, ...limits.writable]),
      allowWrite: literal(limits.writable),
      denyWrite: literal(limits.readOnly),
    },
    allowPty: true,
  };
}

export class SandboxedServer {
  readonly token = randomBytes(16).toString("hex");
  /** Resolves with the reason. */
  readonly exited: Promise<string>;
  readonly #session: ClientHttp2Session;

  private constructor([program = "", ...args]: string[]) {
    const child = spawn(program, args);
    let stderr = "";
    child.stderr
      .setEncoding("utf8")
      .on("data", (text: string) => (stderr = (stderr + text).slice(-STDERR_TAIL_LENGTH)));
    this.exited = new Promise((resolve) => {
      child.on("error", ({ message }) => resolve(message));
      child.on("close", (code, signal) => resolve(stderr.trim() || `It ended with ${signal ?? `code ${code}`}.`));
    });
    const createConnection = (): Duplex => Duplex.from({ readable: child.stdout, writable: child.stdin });
    this.#session = connect("http://sandbox", { createConnection }).on("error", () => child.kill("SIGKILL"));
  }

  static async start(script: string, limits: Limits, localServers: boolean): Promise<SandboxedServer> {
    const config = configFor(limits, localServers);
    // The proxy tells the sandboxes apart by this secret.
    const commandId = randomBytes(16).toString("hex");
    SandboxManager.registerCommandNetworkLists(commandId, { allowedDomains: config.network.allowedDomains });
    const command = `exec ${shellWord(process.execPath)} --max-semi-space-size=2 ${shellWord(script)}`;
    const wrapped = await SandboxManager.wrapWithSandboxArgv(command, undefined, config, undefined, undefined, {
      commandId,
    });
    const server = new SandboxedServer(wrapped.argv);
    await json(server.open("/set-up").end(JSON.stringify(limits))).catch(async () => {
      server.#session.destroy();
      throw new Error(await server.exited);
    });
    return server;
  }

  open(path: string): Duplex {
    return this.#session.request({ ":method": "POST", ":path": path });
  }

  async status(): Promise<InsideStatus> {
    return (await json(this.open("/status").end())) as InsideStatus;
  }
}
