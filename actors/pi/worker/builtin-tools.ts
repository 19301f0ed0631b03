import { access, constants } from "node:fs/promises";
import type * as Sdk from "@earendil-works/pi-coding-agent";
import type { SandboxEntry } from "../../../machines/protocol/sandbox.ts";
import { directAccess, type FileAccess, sandboxedAccess } from "./file-access.ts";
import { byteSafeTools } from "./file-tools.ts";
import { sandboxedBash } from "./sandboxed-bash.ts";

function sandboxedTools(
  session: Sdk.AgentSession,
  sdk: typeof Sdk,
  { shell, client }: SandboxEntry,
  files: FileAccess,
): object {
  const { settingsManager: settings, sessionManager } = session;
  const cwd = sessionManager.getCwd();
  const bash = sdk.createBashToolDefinition(cwd, {
    shellPath: shell,
    operations: client && sandboxedBash(client),
    commandPrefix: settings.getShellCommandPrefix(),
  });
  const read = sdk.createReadToolDefinition(cwd, {
    autoResizeImages: settings.getImageAutoResize(),
    operations: {
      access: (path) => access(path, constants.R_OK),
      readFile: (path) => files.read(path),
      detectImageMimeType: sdk.detectSupportedImageMimeTypeFromFile,
    },
  });
  const unavailable = (): Promise<never> =>
    Promise.reject(new Error("This tool does not work in the sandbox. Use bash instead."));
  const others = ["grep", "find", "ls", "powershell"].map((name) => [name, unavailable] as const);
  return { ...Object.fromEntries(others), bash: bash.execute.bind(bash), read: read.execute.bind(read) };
}

/**
 * Replaces what Pi's own tools do, to keep a file's bytes and to stay in the sandbox. Call it again after a reload.
 * Registering tools of the same names instead would switch them on, and would clash with an extension's own.
 */
export function replaceBuiltinTools(session: Sdk.AgentSession, sdk: typeof Sdk, sandbox?: SandboxEntry): void {
  const files = sandbox ? sandboxedAccess(sandbox.command) : directAccess;
  const replacements = new Map(
    Object.entries({
      ...byteSafeTools(session.sessionManager.getCwd(), sdk, files),
      ...(sandbox && sandboxedTools(session, sdk, sandbox, files)),
    }),
  );
  for (const { name, sourceInfo } of session.getAllTools()) {
    const definition = sourceInfo.source === "builtin" && replacements.has(name) && session.getToolDefinition(name);
    if (definition) Object.assign(definition, { execute: replacements.get(name) });
  }
}
