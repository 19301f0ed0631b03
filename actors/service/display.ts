import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { Refusal } from "../../machines/protocol/refusal.ts";
import type { ServiceDefinition } from "../../machines/service/definition.ts";
import { findWindow } from "../cli/find-window.ts";
import { findProgram } from "../system/programs.ts";
import type { StatePaths } from "../system/state-folder.ts";

/** Display numbers start above those that desktops, ssh and `xvfb-run` use first. */
const FIRST_NUMBER = 200;
const ANY_ADDRESS = Buffer.from([0xff, 0xff]);

/** An Xauthority file's one entry: its family, then address, display, scheme and secret, each behind its length. */
function authority(number: number): Buffer {
  const fields = ["", `${number}`, "MIT-MAGIC-COOKIE-1", randomBytes(16)].map((field) => Buffer.from(field));
  return Buffer.concat([ANY_ADDRESS, ...fields.flatMap((field) => [Buffer.from([0, field.length]), field])]);
}

function freeNumber(): number {
  for (let number = FIRST_NUMBER; ; number++)
    if (![`/tmp/.X${number}-lock`, `/tmp/.X11-unix/X${number}`].some(existsSync)) return number;
}

/** Finds Xvfb and a number for it, and makes its cookie. The display that the service has `already` keeps both. */
export function prepareDisplay({ folder }: StatePaths, already: number | undefined): ServiceDefinition["display"] {
  if (process.platform !== "linux") throw new Refusal("invalid", "A virtual display is only available on Linux.");
  const xvfb = findProgram("Xvfb", process.env);
  if (!xvfb) throw new Refusal("failed", "The virtual display needs Xvfb. Install your system's `xvfb` package.");
  const [number, cookieFile] = [already ?? freeNumber(), join(folder, "display.cookie")];
  if (already === undefined || !existsSync(cookieFile))
    writeFileAtomic.sync(cookieFile, authority(number), { mode: 0o600 });
  return { number, xvfb, cookieFile };
}

/** Absent where neither Electron nor the desktop app is installed. */
export function windowCommand(cli: string): string[] | undefined {
  const found = findWindow(cli);
  return found && [found.program, ...found.args, "--unseen"];
}
