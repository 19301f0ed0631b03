import type { Command } from "commander";
import type { ServiceStatus } from "../../machines/protocol/service.ts";
import type { Service } from "../service/service.ts";
import { type HostFile, isWorking, originOf, readHostFile } from "../system/state-folder.ts";
import type { CliContext } from "./context.ts";
import { print, printJson, tell } from "./output.ts";
import { stopHost } from "./stop-host.ts";

const running = (file: HostFile): string =>
  `The service runs Tau ${file.version} at ${originOf(file)} (process ${file.pid}).`;
const WAITING = "The service takes over once the running turns have ended.";

function notesOn({ manager, display, outlivesLogin, needsSandboxProfile }: ServiceStatus): string[] {
  return [
    display && `Its virtual display is ${display}.`,
    !outlivesLogin &&
      `It ends when you log out.${manager === "systemd" ? " `sudo loginctl enable-linger $USER` keeps it running." : ""}`,
    needsSandboxProfile && "Its window cannot start without an AppArmor profile. `tau service allow-sandbox` adds one.",
  ].filter((note) => typeof note === "string");
}

async function showStatus(service: Service, { paths }: CliContext, json: boolean | undefined): Promise<void> {
  const status = await service.status();
  if (json) return printJson({ installed: status.file !== undefined, ...status });
  if (!status.file)
    return print(`No service is installed. ${status.obstacle ?? "Run `tau service install` to install it."}`);
  const host = readHostFile(paths);
  const other = host ? `Another Tau process is running (process ${host.pid}).` : "It is not running.";
  print(`Installed for ${status.manager}, as ${status.file}`);
  [host?.service ? running(host) : `${other} \`tau service start\` starts it.`, ...notesOn(status)].forEach(print);
  if (status.obstacle) tell(status.obstacle);
}

async function install(service: Service, { paths }: CliContext, flags: { display?: boolean }): Promise<void> {
  const before = readHostFile(paths);
  const outcome = await service.install(flags);
  const status = await service.status();
  print(`Installed ${status.file}`);
  if (outcome === "waiting") print(WAITING);
  else if (outcome === "pending") print("A turn is running, so the change waits for `tau service restart`.");
  else print(running(await service.host(outcome === "starting" ? before?.pid : undefined)));
  notesOn(status).forEach(print);
}

async function uninstall(service: Service, context: CliContext): Promise<void> {
  const wasInstalled = service.definition !== undefined;
  const isServing = (): boolean => readHostFile(context.paths)?.service === true;
  await service.uninstall();
  if (!wasInstalled) return print("No service is installed.");
  if (isServing() && isWorking(context.paths))
    return print("Removed the service. A turn is running, so Tau keeps running until `tau quit`.");
  print("Removed the service.");
  if (isServing()) await stopHost(context);
}

export function addServiceCommands(program: Command, context: CliContext): void {
  const { paths } = context;
  const load = async (): Promise<Service> => new (await import("../service/service.ts")).Service(context);
  const group = program.command("service").description("run Tau as a background service that starts when you log in");
  group
    .command("status", { isDefault: true })
    .description("say whether it is installed and running")
    .option("--json", "print { installed, serving, manager, file, display, outlivesLogin }")
    .action(async ({ json }: { json?: boolean }) => showStatus(await load(), context, json));
  group
    .command("install")
    .description("install or update it; it takes over if Tau is already running")
    .option("--display", "give it a virtual display (Linux, with Xvfb)")
    .option("--no-display", "remove the virtual display")
    .action(async (flags: { display?: boolean }) => install(await load(), context, flags));
  group
    .command("uninstall")
    .description("remove it; threads and settings stay")
    .action(async () => uninstall(await load(), context));
  group
    .command("allow-sandbox")
    .description("add, with sudo, the AppArmor profile that the window on its display needs")
    .action(async () =>
      print(
        (await (await load()).allowSandbox("sudo"))
          ? "Added the profile."
          : "The service does not need an AppArmor profile.",
      ),
    );
  group
    .command("start")
    .description("start the service; it takes over if Tau is already running")
    .action(async () => {
      const service = await load();
      await service.act("start");
      print(isWorking(paths) && !readHostFile(paths)?.service ? WAITING : running(await service.host()));
    });
  group
    .command("stop")
    .description("stop the service and its running turns, until the next command or login")
    .action(async () => {
      await (await load()).act("stop");
      // The Task Scheduler ends only the process that it started itself.
      if (readHostFile(paths)?.service) await stopHost(context);
    });
  group
    .command("restart")
    .description("restart the service, which stops its running turns")
    .action(async () => {
      const [service, before] = [await load(), readHostFile(paths)];
      await service.act("restart");
      print(isWorking(paths) && !before?.service ? WAITING : running(await service.host(before?.pid)));
    });
}
