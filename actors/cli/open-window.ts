import { spawn } from "node:child_process";
import { existsSync, mkdirSync, openSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../machines/protocol/refusal.ts";
import { profileGrants, SANDBOX_BLOCKED } from "../../machines/window/sandbox-profile.ts";
import { resolveFolder } from "../system/folders.ts";
import { addSandboxProfile, lacksSandboxProfile } from "../system/linux-sandbox.ts";
import { TAG_VARIABLE } from "../system/process-tags.ts";
import { windowPaths } from "../window/paths.ts";
import type { CliContext } from "./context.ts";
import { findWindow, type WindowProgram } from "./find-window.ts";
import { confirmOnTerminal } from "./input.ts";

const OPEN_DEADLINE_MS = 30_000;

/** Resolves once this window is open or has handed over to a running one, or else with the reason for the failure. */
async function launch({ paths }: CliContext, { program, args }: WindowProgram): Promise<string | undefined> {
  const { opened, log } = windowPaths(paths);
  mkdirSync(paths.folder, { recursive: true, mode: 0o700 });
  const output = openSync(log, "a", 0o600);
  // If this runs in one of Tau's terminals, the inherited process tag would end the window with that terminal.
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined, [TAG_VARIABLE]: undefined };
  const child = spawn(program, args, { env, detached: true, stdio: ["ignore", output, output] });
  let failure: Error | undefined;
  child.on("error", (error) => (failure = error)).unref();
  for (const deadline = Date.now() + OPEN_DEADLINE_MS; Date.now() < deadline; await sleep(25)) {
    if (child.exitCode === 0 || (existsSync(opened) && readFileSync(opened, "utf8") === String(child.pid)))
      return undefined;
    if (failure) return `Electron did not start: ${failure.message}.`;
    if (child.exitCode !== null || child.signalCode) return `The window closed during startup. See ${log} for details.`;
  }
  child.kill("SIGKILL");
  return `The window did not open within ${OPEN_DEADLINE_MS / 1000} seconds. See ${log} for details.`;
}

/** Returns the reason if there is still no profile. */
async function offerProfile(program: string): Promise<string | undefined> {
  if (!process.stdin.isTTY) return `${SANDBOX_BLOCKED} In a terminal, \`tau app\` offers the profile that it needs.`;
  if (!(await confirmOnTerminal(`${SANDBOX_BLOCKED}\n${profileGrants(program)}\nAdd it?`)))
    return "The window cannot open without the profile.";
  return addSandboxProfile(program, "sudo").then(() => undefined, messageOf);
}

/** Opens the desktop window on a draft in `folder`. Where it cannot, gives the reason. */
export async function openWindow(
  context: CliContext,
  folder: string | undefined,
  { safe = false, fromCheckout = false }: { safe?: boolean; fromCheckout?: boolean },
): Promise<string | undefined> {
  const project = folder === undefined ? [] : [`--project=${resolveFolder(resolve(folder))}`];
  const found = findWindow(context.cli);
  if (!found)
    return fromCheckout
      ? "Electron's binary is not installed, so there is no window. `npx install-electron` fetches it."
      : "Neither Tau's desktop app nor Electron is installed, so there is no window.";
  const call = { ...found, args: [...found.args, ...project, ...(safe ? ["--safe"] : [])] };
  const obstacle = await launch(context, call);
  if (obstacle === undefined || !lacksSandboxProfile(found.program)) return obstacle;
  return (await offerProfile(found.program)) ?? launch(context, call);
}
