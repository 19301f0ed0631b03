// Every request to a model carries these descriptions, so they are short.
import type { Contribution } from "tau/kit";
import { defineTool } from "tau/kit/host";
import * as z from "zod/mini";
import type { Peer } from "../common/api.ts";
import type { Call } from "../common/host-api.ts";
import { agentCommand, checkLimits } from "./agent-command.ts";
import { readScripts } from "./launch.ts";
import type { Processes } from "./processes.ts";
import { describeState, type ProcessInfo } from "./protocol.ts";

const START_LOG_LENGTH = 3000;
const LOG_LENGTH = 20_000;

const lineOf = (info: ProcessInfo): string =>
  `id ${info.id}: \`${info.command}\`. ${describeState(info)}${info.ports.length > 1 ? ` (ports ${info.ports.join(", ")})` : ""}`;

export function serverTools(peer: Peer, processes: Processes): Contribution[] {
  const listFor = async ({ cwd, thread }: Call): Promise<ProcessInfo[]> =>
    (await processes.look()).filter((info) => (info.kind === "server" ? info.cwd === cwd : info.thread === thread));
  const find = async (call: Call, id: string): Promise<ProcessInfo> => {
    const info = (await listFor(call)).find((other) => other.id === id || other.name === id);
    if (!info) throw new Error(`Nothing here has the id ${id}. server_status lists the ids.`);
    return info;
  };
  const withLog = ({ access }: Call, info: ProcessInfo, length: number): string => {
    if (info.kind !== "server") return lineOf(info);
    const server = processes.server(info.id);
    if (access === "sandbox" && server.runsOutsideSandbox)
      return `${lineOf(info)}\n\nIt runs outside the sandbox, so its address and its log are out of your reach.`;
    const log = access === "sandbox" ? server.sandboxedLog : server.log.text;
    return `${lineOf(info)}\n\n${log.slice(-length).toWellFormed()}`;
  };
  const start = async (call: Call<{ command: string }>, restart: boolean): Promise<string> => {
    await checkLimits(peer, call, "server");
    const server = await processes.startForAgent(call, call.input.command.trim(), restart);
    const info = await server.awaitStart(call.signal);
    if (info.state === "failed") throw new Error(withLog(call, info, START_LOG_LENGTH));
    return withLog(call, info, START_LOG_LENGTH);
  };
  return [
    defineTool({
      name: "server_start",
      description:
        "Start a long-running command, like `npm run dev`, unless it runs already. Use this instead of a background shell. Returns its address. This folder's ten ports start at $TAU_PORT.",
      parameters: agentCommand,
      runsCommand: true,
      run: (call) => start(call, false),
    }),
    defineTool({
      name: "server_restart",
      description: "Restart the server with this command.",
      parameters: agentCommand,
      runsCommand: true,
      run: (call) => start(call, true),
    }),
    defineTool({
      name: "server_stop",
      description: "Stop a server or background command.",
      parameters: z.object({ id: z.string() }),
      async run(call) {
        const info = await find(call, call.input.id);
        processes.checkReach(call.access, info.id);
        await processes.stop(info.id);
        return `Stopped \`${info.command}\`.`;
      },
    }),
    defineTool({
      name: "server_status",
      description: "List this folder's servers and your background commands. With `id`, return that server's log.",
      parameters: z.object({ id: z.optional(z.string()) }),
      readOnly: true,
      async run(call) {
        if (call.input.id) return withLog(call, await find(call, call.input.id), LOG_LENGTH);
        const [infos, { scripts }] = await Promise.all([listFor(call), readScripts(peer, call.cwd)]);
        const others = scripts.filter((script) => script.isServer && !infos.some(({ name }) => name === script.name));
        return (
          [...infos.map(lineOf), ...others.map((script) => `\`${script.command}\`. Not started`)].join("\n") ||
          "Nothing is running."
        );
      },
    }),
  ];
}
