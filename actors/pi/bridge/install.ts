// The file in Pi's extensions. It only points at Tau's built bridge, so an update of Tau needs no new install.
import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { Finding } from "../../../machines/protocol/host.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";

const HEADER = "// Written by `tau pi-bridge install`. `tau pi-bridge uninstall` removes it.";

export const extensionPath = (agentDir: string): string => join(agentDir, "extensions", "tau-session-bridge.ts");

/** Node's own `require` loads the bridge, since Pi's loader would evaluate it anew at each /reload. */
export function extensionSource(built: string, path: string): string {
  return `import { createRequire } from "node:module";
import * as sdk from "@earendil-works/pi-coding-agent";

const BRIDGE = ${JSON.stringify(join(built, "pi-bridge.js"))};
const SELF = ${JSON.stringify(path)};

export default function (pi) {
  // Tau's terminal lends a copy of this file. One of the two is enough.
  if ((globalThis[Symbol.for("tau.bridge")] ??= SELF) !== SELF) return;
  let bridge;
  pi.on("session_start", async (_, context) => {
    if (context.mode !== "tui") return;
    try {
      bridge = createRequire(BRIDGE)(BRIDGE);
    } catch (error) {
      const [cause] = String(error.message).split("\\n");
      return context.ui.notify(\`Tau's bridge did not load. Run "tau pi-bridge install" again. \${cause}\`, "warning");
    }
    await bridge.share({ pi, context, sdk });
  });
  pi.on("session_shutdown", () => bridge?.unshare(SELF));
}
`;
}

const sourceFor = (agentDir: string, built: string): string =>
  `${HEADER}\n${extensionSource(built, extensionPath(agentDir))}`;

function installed(agentDir: string): string | undefined {
  const path = extensionPath(agentDir);
  return existsSync(path) ? readFileSync(path, "utf8") : undefined;
}

function refuseForeignFile(agentDir: string): void {
  if (installed(agentDir)?.includes(HEADER) === false)
    throw new Refusal("busy", `Tau did not write ${extensionPath(agentDir)}. Move that file away first.`);
}

/** `built` is the folder of Tau's built files. */
export function installExtension(agentDir: string, built: string): void {
  refuseForeignFile(agentDir);
  mkdirSync(dirname(extensionPath(agentDir)), { recursive: true });
  writeFileAtomic.sync(extensionPath(agentDir), sourceFor(agentDir, built));
}

/** Returns whether it was there. */
export function uninstallExtension(agentDir: string): boolean {
  refuseForeignFile(agentDir);
  if (installed(agentDir) === undefined) return false;
  rmSync(extensionPath(agentDir));
  return true;
}

export function examineExtension(agentDir: string, built: string): Finding[] {
  const [subject, path, source] = ["Pi bridge", extensionPath(agentDir), installed(agentDir)];
  if (source === undefined) return [];
  if (source === sourceFor(agentDir, built)) return [{ subject, level: "ok", text: `installed as ${path}` }];
  const remedy = "Run `tau pi-bridge install`, and start `pi` again.";
  return [{ subject, level: "warning", text: `${path} is not this copy of Tau's`, remedy }];
}
