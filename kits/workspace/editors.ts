import { spawn } from "node:child_process";
import { once } from "node:events";
import { Refusal } from "tau/kit";
import { services, spawnProgram } from "tau/kit/host";
import type { Peer } from "../common/api.ts";

const COMMANDS = {
  "VS Code": "code",
  VSCodium: "codium",
  Cursor: "cursor",
  Zed: "zed",
  "Sublime Text": "subl",
  "IntelliJ IDEA": "idea",
  WebStorm: "webstorm",
  PyCharm: "pycharm",
};

/** The programs of those that are installed, by name. */
export async function findEditors(peer: Peer): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  for (const [editor, name] of Object.entries(COMMANDS)) {
    const program = await peer.ask(services, "find-command", { name });
    if (program) found.set(editor, program);
  }
  return found;
}

export async function openIn(peer: Peer, editor: string, folder: string): Promise<void> {
  const program = (await findEditors(peer)).get(editor);
  if (!program) throw new Refusal("not-found", `${editor} is not installed on the computer that runs Tau.`);
  // An orphan without Tau's tag, so that the editor and its unsaved work outlive the host.
  const env = { ...(await peer.ask(services, "environment", {})), TAU_PROCESS_TAG: undefined };
  const options = { env, cwd: folder, detached: true, stdio: "ignore" } as const;
  if (process.platform === "win32")
    await once(spawnProgram(program, [folder], { ...options, windowsHide: false }), "spawn");
  else await once(spawn("/bin/sh", ["-c", '"$@" &', "sh", program, folder], options), "exit");
}
