import { statSync } from "node:fs";
import { join } from "node:path";

const SETUP_FILES = ["models.json", "settings.json", "mcp.json", "extensions", "skills"];

/** Changes when the user changes Pi's set-up. Sign-ins are left out: Pi rewrites that file as it refreshes tokens. */
export function setupFingerprint(agentDir: string, files: readonly string[] = SETUP_FILES): string {
  const stamps = files.map((name) => statSync(join(agentDir, name), { throwIfNoEntry: false }));
  return stamps.map((stamp) => `${stamp?.size}@${stamp?.mtimeMs}`).join();
}
