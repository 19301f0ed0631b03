// In the desktop app, `process.execPath` is Electron. It is Node only for a process that starts with a variable set.
import { relative } from "node:path";
import { withoutLauncher } from "../../machines/window/launcher.ts";

export const IN_ELECTRON = "electron" in process.versions;

/** Goes into the environment of every start of `process.execPath`, which would otherwise open a window. */
export const AS_NODE: Record<string, string> = IN_ELECTRON ? { ELECTRON_RUN_AS_NODE: "1" } : {};

const { APPIMAGE, APPDIR } = process.env;

/** The AppImage that this process runs from. Its files are a mount, which ends with the process that it started. */
export const APP_IMAGE =
  IN_ELECTRON && APPIMAGE && APPDIR && process.execPath.startsWith(APPDIR)
    ? { file: APPIMAGE, mount: APPDIR }
    : undefined;

/** Electron's `fs` takes any `*.asar` file for a folder, also in a project. Tau itself is not packed in one. */
export function treatAsarAsFile(): void {
  if (IN_ELECTRON) Object.assign(process, { noAsar: true });
}

/** Call it before starting anything. */
export function forgetLauncher(): void {
  if (!IN_ELECTRON) return;
  treatAsarAsFile();
  const kept = withoutLauncher(process.env);
  for (const name of Object.keys(process.env)) if (!(name in kept)) delete process.env[name];
  Object.assign(process.env, kept);
}

/** The program and first arguments that run one of Tau's scripts, and go on working after this process has ended. */
export function stableCommand(script: string): [string, ...string[]] {
  if (!APP_IMAGE) return [process.execPath, script];
  const inMount = JSON.stringify(`/${relative(APP_IMAGE.mount, script)}`);
  return [APP_IMAGE.file, "-e", `import(require("url").pathToFileURL(process.env.APPDIR + ${inMount}))`, "--", "tau"];
}
