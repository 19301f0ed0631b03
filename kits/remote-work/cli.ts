import type { Cli } from "tau/kit/cli";
import { describeLoad, remoteWork } from "./protocol.ts";

export default function addCommands({ threadId, command, reach, print, printList, tell }: Cli): void {
  const group = command("machine");
  group
    .command("load")
    .description("list how busy each machine is, and which agents it can run")
    .option("--json", "print [{ id, name, problem, resources, readiness }]")
    .action(async ({ json }: { json?: boolean }) =>
      printList(
        await (await reach()).ask(remoteWork, "loads", {}),
        json,
        (load) => {
          const ready = load.readiness?.runtimes.filter(({ problem }) => problem === undefined) ?? [];
          return [load.name, describeLoad(load), ready.map(({ id }) => id).join(", ")];
        },
        "No other machine accepts agents from this one. Add one with `tau machine add`.",
      ),
    );
  group
    .command("send")
    .description("copy a Pi thread and its checkout to a machine, and print the copy's id")
    .argument("<thread>")
    .argument("<machine>")
    .action(async (thread: string, wanted: string) => {
      const copy = await (await reach()).ask(remoteWork, "send", { thread: await threadId(thread), machine: wanted });
      print(copy.thread);
      tell(`You can continue it on ${copy.name}. \`tau machine fetch ${copy.thread}\` brings its work back.`);
    });
  group
    .command("fetch")
    .description("fetch the work of a thread that you sent to another machine, and print its branch")
    .argument("<thread>", "the copy's id, or any unique start of it")
    .action(async (thread: string) => print(await (await reach()).ask(remoteWork, "fetch", { thread })));
}
