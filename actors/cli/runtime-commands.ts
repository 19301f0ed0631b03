import type { Command } from "commander";
import { readOnce } from "../../machines/client/link/watching.ts";
import { host } from "../../machines/protocol/host.ts";
import { modelsOf } from "../../machines/protocol/models.ts";
import type { CliContext } from "./context.ts";
import { printList, tell } from "./output.ts";
import { reachHost } from "./reach-host.ts";

export function addRuntimeCommands(program: Command, context: CliContext): void {
  program
    .command("runtimes")
    .description("list the agents that a thread can run on; * marks the default")
    .option("--json", "print [{ id, label, default, state, version, executable, problem }]")
    .action(async ({ json }: { json?: boolean }) => {
      const { peer } = await reachHost(context);
      const { runtimes, defaultRuntime } = await readOnce(peer, host);
      const rows = runtimes.map(async ({ id, label }) => {
        const { program: found, models, problem } = await peer.ask(modelsOf(id), "refresh", { force: true });
        const { state = models.length > 0 ? "ready" : "signed-out", version, executable } = found ?? {};
        return { id, label, default: id === defaultRuntime, state, version, executable, problem };
      });
      printList(
        await Promise.all(rows),
        json,
        (row) => [
          `${row.default ? "*" : " "} ${row.id}`,
          row.state,
          row.version ?? "",
          row.problem ?? row.executable ?? "",
        ],
        "No agent is available. Run `tau doctor` to find out why.",
      );
    });

  program
    .command("import")
    .description("import an agent's past conversations as threads, print their ids, and update earlier imports")
    .argument("<runtime>", "such as codex or claude-code")
    .action(async (runtime: string) => {
      const { peer } = await reachHost(context);
      const found = await peer.ask(host, "conversations", { runtime });
      const conversations = found
        .filter(({ thread, outdated }) => thread === undefined || outdated)
        .map(({ id }) => id);
      const { threads, updated, skipped, problems } = await peer.ask(host, "import", { runtime, conversations });
      printList(threads, false, (id) => [id], "There is no new conversation to import.");
      for (const id of updated) tell(`Updated ${id}`);
      for (const reason of skipped) tell(`Skipped ${reason}`);
      problems.forEach(tell);
      if (problems.length > 0) process.exitCode = 1;
    });
}
