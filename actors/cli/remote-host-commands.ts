import type { Command } from "commander";
import type { Peer } from "../../machines/protocol/actor.ts";
import type { CliContext } from "./context.ts";
import { reachHost } from "./reach-host.ts";

export function addRemoteHostCommands(program: Command, context: CliContext): void {
  const actions = (): Promise<typeof import("./remote-host-actions.ts")> => import("./remote-host-actions.ts");
  const reach = async (): Promise<Peer> => (await reachHost(context)).peer;
  const group = program.command("machine").description("add, list or remove other machines that run Tau");
  group
    .command("list", { isDefault: true })
    .description("list the machines, and check the connection to each")
    .option("--json", "print [{ id, name, status, problem, addresses, pin, access, agents }]")
    .action(async ({ json }: { json?: boolean }) => (await actions()).list(await reach(), json));
  group
    .command("add")
    .description("pair with another machine")
    .argument("<target>", "the link that `tau pair` prints there, its address, or ssh://[user@]host[:port]")
    .option("--name <name>", "what to call it (default: its own name)")
    .option("--no-agents", "do not let this machine's agents and extensions work there")
    .option("--tau <command>", "with SSH: what runs `tau` there (default: `tau` in a login shell)")
    .addHelpText(
      "after",
      "\nPut a link in quotes, because it contains `&`. With an address alone, such as one from `tau network discover`, both sides compare six digits.",
    )
    .action(async (target: string, options: { name?: string; agents: boolean; tau?: string }) =>
      (await actions()).add(await reach(), { ...options, target }),
    );
  group
    .command("rename")
    .description("rename a machine in this list")
    .argument("<machine>")
    .argument("<name>")
    .action(async (given: string, name: string) => (await actions()).rename(await reach(), given, name));
  group
    .command("remove")
    .description("forget a machine, its key and its tokens; its threads stay there")
    .argument("<machine>")
    .action(async (given: string) => (await actions()).remove(await reach(), given));
  for (const name of ["pipe", "admit"] as const)
    group.command(name, { hidden: true }).action(async () => (await import("./ssh-end.ts"))[name](context));
}
