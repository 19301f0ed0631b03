import { spawn } from "node:child_process";
import { app } from "electron";
import { withoutLauncher } from "../../machines/window/launcher.ts";
import { APP_IMAGE } from "../system/own-node.ts";

/** Opens Tau again once this process has ended, without the project or the safe mode that it was opened with. */
export function reopenAfterExit(): void {
  const args = process.argv.slice(1).filter((given) => !/^--(project=|safe$|no-sandbox$)/.test(given));
  if (process.platform !== "linux") return app.relaunch({ args });
  // On Linux, Electron's own helper sets NoNewPrivs, which breaks sudo in all that the new app starts. It also runs from
  // an AppImage's mount, which ends with this process. So a shell waits for this process's end of a pipe to close.
  const program = APP_IMAGE?.file ?? process.execPath;
  spawn("/bin/sh", ["-c", 'read -r _; exec "$@" </dev/null', "tau-relaunch", program, ...args], {
    env: withoutLauncher(process.env),
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  }).unref();
}

export function relaunch(): void {
  reopenAfterExit();
  app.exit();
}
