import { app, dialog } from "electron";
import { messageOf } from "../../machines/protocol/refusal.ts";
import { profileGrants, SANDBOX_BLOCKED } from "../../machines/window/sandbox-profile.ts";
import { addSandboxProfile, lacksSandboxProfile } from "../system/linux-sandbox.ts";
import { APP_IMAGE } from "../system/own-node.ts";
import { relaunch } from "./relaunch.ts";

const OTHER_WAYS = "Tau's deb sets the sandbox up as it installs, and `tau web` opens Tau in your browser.";

/** Runs instead of a window after a start with `--no-sandbox`, which an AppImage's launcher adds as a last resort. */
export async function offerSandbox(): Promise<void> {
  const program = APP_IMAGE?.file ?? process.execPath;
  const helps = lacksSandboxProfile(program);
  const { response } = await dialog.showMessageBox({
    type: "warning",
    message: helps ? SANDBOX_BLOCKED : "Tau's window does not run without Chromium's sandbox.",
    detail: helps ? `${profileGrants(program)}\n\n${OTHER_WAYS}` : OTHER_WAYS,
    buttons: ["Quit", ...(helps ? ["Add the Profile and Restart"] : [])],
    cancelId: 0,
  });
  try {
    if (response === 1) return await addSandboxProfile(program, "pkexec").then(relaunch);
  } catch (error) {
    dialog.showErrorBox(messageOf(error), OTHER_WAYS);
  }
  app.exit(1);
}
