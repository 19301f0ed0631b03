import { existsSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { type Command, InvalidArgumentError, Option } from "commander";
import type * as Open from "open";
import { readOnce } from "../../machines/client/link/watching.ts";
import { type Finding, host } from "../../machines/protocol/host.ts";
import { messageOf, Refusal } from "../../machines/protocol/refusal.ts";
import { originOf, readHostFile } from "../system/state-folder.ts";
import type { CliContext, RunningHost } from "./context.ts";
import { print, printJson, tell } from "./output.ts";
import { findHost, type ReachedHost, reachHost, type StartReport } from "./reach-host.ts";
import { stopHost } from "./stop-host.ts";

const FOREVER = new Promise<never>(() => {});

interface HostFlags {
  port?: number;
  safe?: boolean;
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError("The port must be a number from 0 to 65535.");
  return Number(text);
}

/** The code is in the fragment, which a browser sends to no server. */
async function signInLink({ peer, file }: ReachedHost, project?: string): Promise<string> {
  const query = project === undefined ? "" : `?${new URLSearchParams({ project }).toString()}`;
  return `${originOf(file)}/${query}#${await peer.ask(host, "sign-in-code", {})}`;
}

async function hostInForeground(context: CliContext, { port, safe = false, fromCheckout }: OpenFlags): Promise<never> {
  let started: RunningHost | undefined;
  // Whoever has the lock may still be starting, or already quitting.
  for (let attempt = 0; !(started = await context.startHost({ port, safe })); attempt++) {
    const running = readHostFile(context.paths);
    const named = running ? ` (process ${running.pid}, ${originOf(running)})` : "";
    if (running || attempt > 100)
      throw new Refusal("busy", `Tau is already running${named}. \`tau link\` signs in to it; \`tau quit\` stops it.`);
    await sleep(50);
  }
  print(`Tau is ready${safe ? " in safe mode" : ""}. Sign in at ${started.origin}/#${started.signInCode()}`);
  if (fromCheckout || process.stderr.isTTY) tell("Press Ctrl+C to stop Tau.");
  started.warnings.forEach(tell);
  return FOREVER;
}

async function hostInBackground(context: CliContext, { safe = false }: HostFlags): Promise<void> {
  const byService =
    !safe && existsSync(context.paths.service) && (await (await import("../service/repair.ts")).wakeService(context));
  const report: StartReport = await (byService ? Promise.resolve(undefined) : context.startHost({ safe })).then(
    (started) => (started ? { warnings: started.warnings } : { taken: true }),
    (error: unknown) => ({ error: messageOf(error) }),
  );
  await new Promise((sent) => process.send?.(report, sent));
  if (process.connected) process.disconnect?.();
  if ("warnings" in report) await FOREVER;
}

function hasDisplay(): boolean {
  const { DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME, SSH_CONNECTION } = process.env;
  return process.platform === "linux" ? Boolean(DISPLAY || WAYLAND_DISPLAY || WSL_DISTRO_NAME) : !SSH_CONNECTION;
}

type OpenFlags = HostFlags & { fromCheckout?: boolean };

async function compareMode({ peer }: ReachedHost, flags: HostFlags): Promise<void> {
  const { safe } = await readOnce(peer, host);
  if (flags.safe && !safe)
    throw new Refusal("busy", "Tau is already running, and not in safe mode. Run `tau quit` first.");
  if (safe && !flags.safe) tell("Tau is running in safe mode. Run `tau quit` to leave it.");
}

/** Tau's own folder is seldom the project that `npm start` is meant for. */
const folderFor = (path: string | undefined, { fromCheckout }: OpenFlags): string | undefined =>
  path ?? (fromCheckout ? undefined : ".");

async function openApp(context: CliContext, path: string | undefined, flags: OpenFlags): Promise<void> {
  if (!hasDisplay()) {
    tell("There is no display for Tau's window.");
    return openWeb(context, path, flags);
  }
  // The window itself deals with a host of another version.
  const running = await findHost(context).catch(() => undefined);
  if (running) await compareMode(running, flags);
  const obstacle = await (await import("./open-window.ts")).openWindow(context, folderFor(path, flags), flags);
  if (obstacle === undefined) return print("Tau's window is open. To stop Tau, choose Quit in its menu.");
  tell(obstacle);
  return openWeb(context, path, flags);
}

async function openWeb(context: CliContext, path: string | undefined, flags: OpenFlags): Promise<void> {
  if (flags.fromCheckout && path === undefined && !hasDisplay() && !readHostFile(context.paths))
    return hostInForeground(context, flags);
  const reached = await reachHost(context, flags);
  await compareMode(reached, flags);
  const folder = folderFor(path, flags);
  const project = folder && (await reached.peer.ask(host, "resolve-folder", { path: resolve(folder) }));
  const quit = flags.fromCheckout ? "npm run tau -- quit" : "tau quit";
  const howToStop = `Tau keeps running in the background. To stop it, run \`${quit}\`.`;
  if (!hasDisplay()) {
    print(`There is no display to open a browser on. Sign in at ${await signInLink(reached, project)}`);
    return tell(howToStop);
  }

  // Other users can read a browser's command line, so the link is passed in a file that only this user can read.
  const redirectFile = join(context.paths.folder, "open.html");
  writeFileSync(
    redirectFile,
    `<!doctype html><title>Tau</title><meta http-equiv="refresh" content="0;url=${await signInLink(reached, project)}">`,
    { mode: 0o600 },
  );
  // The command is built as CommonJS, where `import()` would miss the default export of an ES module.
  const { default: open } = createRequire(context.cli)("open") as typeof Open;
  await open(pathToFileURL(redirectFile).href).catch((error: unknown) =>
    tell(`No browser could be opened: ${messageOf(error)}`),
  );
  print(`Opening Tau in your browser. If it does not appear, sign in at ${await signInLink(reached, project)}`);
  tell(howToStop);
}

async function doctor(context: CliContext, { json }: { json?: boolean }): Promise<void> {
  const findings = await reachHost(context)
    .then(({ peer }) => peer.ask(host, "examine", { cwd: process.cwd() }))
    .catch((error: unknown): Finding[] => [{ subject: "Host", level: "fault", text: messageOf(error) }]);
  if (json) printJson(findings);
  else {
    for (const { level, subject, text, remedy } of findings) {
      print(`${level.padEnd(8)} ${subject}: ${text}${remedy ? `\n${" ".repeat(9)}${remedy}` : ""}`);
    }
  }
  if (findings.some(({ level }) => level === "fault")) process.exitCode = 1;
}

export function addHostCommands(program: Command, context: CliContext): void {
  const safe = new Option("--safe", "start without any extensions, Tau's or Pi's");
  program
    .command("app")
    .description("open Tau's window on a new thread, or else the browser; `tau` alone does the same")
    .argument("[path]", "the project (default: the current folder)")
    .addOption(safe)
    .addOption(new Option("--from-checkout").hideHelp())
    .action((path: string | undefined, flags: OpenFlags) => openApp(context, path, flags));
  program
    .command("web")
    .description("open Tau in the browser on a new thread")
    .argument("[path]", "the project (default: the current folder)")
    .addOption(safe)
    .action((path: string | undefined, flags: HostFlags) => openWeb(context, path, flags));
  program
    .command("host")
    .description("run Tau's server (the host) in the foreground")
    .option("--port <n>", "listen on this port from now on (default: the last one)", parsePort)
    .addOption(safe)
    .addOption(new Option("--background").hideHelp())
    .addOption(new Option("--service").hideHelp())
    .action(async (flags: HostFlags & { background?: boolean; service?: boolean }) => {
      if (flags.service) return (await import("../service/take-over.ts")).takeOver(context).then(() => FOREVER);
      return flags.background ? hostInBackground(context, flags) : hostInForeground(context, flags);
    });
  program
    .command("link")
    .description("print a link that signs in one browser")
    .action(async () => print(await signInLink(await reachHost(context))));
  program
    .command("status")
    .description("say whether Tau is running, without starting it")
    .option("--json", "print { running, pid, url, version }")
    .action(async ({ json }: { json?: boolean }) => {
      const file = await findHost(context).then(
        (found) => found?.file,
        () => readHostFile(context.paths),
      );
      if (json)
        printJson({
          running: file !== undefined,
          pid: file?.pid ?? null,
          url: file ? originOf(file) : null,
          version: file?.version ?? context.version,
        });
      else
        print(
          file ? `Tau ${file.version} is running at ${originOf(file)} (process ${file.pid}).` : "Tau is not running.",
        );
    });
  program
    .command("quit")
    .description("stop Tau and everything it started")
    .action(async () => {
      if (!(await stopHost(context))) tell("Tau is not running.");
    });
  program
    .command("doctor")
    .description("check Node, Git, models, config files, sessions and the database")
    .option("--json", "print [{ subject, level, text, remedy }]")
    .action((flags: { json?: boolean }) => doctor(context, flags));
}
