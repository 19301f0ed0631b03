import { createReadStream } from "node:fs";
import { access, constants } from "node:fs/promises";
import type * as Sdk from "@earendil-works/pi-coding-agent";
import type { SandboxEntry } from "../../../machines/protocol/sandbox.ts";
import { directAccess, type FileAccess, refusePipeOrDevice, sandboxedAccess } from "./file-access.ts";
import { byteSafeTools } from "./file-tools.ts";
import { sandboxedBash } from "./sandboxed-bash.ts";

function readTool({ settingsManager, sessionManager }: Sdk.AgentSession, sdk: typeof Sdk, files: FileAccess): object {
  const read = sdk.createReadToolDefinition(sessionManager.getCwd(), {
    autoResizeImages: settingsManager.getImageAutoResize(),
    operations: {
      access: (path) => access(path, constants.R_OK),
      // Pi calls this before it reads anything else of the file.
      detectImageMimeType: (path) =>
        refusePipeOrDevice(path).then(() => sdk.detectSupportedImageMimeTypeFromFile(path)),
      readFile: (path) => files.read(path),
      createReadStream: files === directAccess ? (path) => createReadStream(path) : undefined,
    },
  });
  return { read: read.execute.bind(read) };
}

function sandboxedTools(session: Sdk.AgentSession, sdk: typeof Sdk, { shell, client }: SandboxEntry): object {
  const { settingsManager: settings, sessionManager } = session;
  const cwd = sessionManager.getCwd();
  const bash = sdk.createBashToolDefinition(cwd, {
    shellPath: shell,
    operations: client && sandboxedBash(client),
    commandPrefix: settings.getShellCommandPrefix(),
  });
  const unavailable = (): Promise<never> =>
    Promise.reject(new Error("This tool does not work in the sandbox. Use bash instead."));
  const others = ["grep", "find", "ls", "powershell"].map((name) => [name, unavailable] as const);
  return { ...Object.fromEntries(others), bash: bash.execute.bind(bash) };
}

/**
 * Replaces what Pi's own tools do, to keep a file's bytes and to stay in the sandbox. Call it again after a reload.
 * Registering tools of the same names instead would switch them on, and would clash with an extension's own.
 * `worker` is absent in the user's own `pi`, which keeps its `read`.
 */
export function replaceBuiltinTools(
  session: Sdk.AgentSession,
  sdk: typeof Sdk,
  worker?: { sandbox?: SandboxEntry },
): void {
  const sandbox = worker?.sandbox;
  const files = sandbox ? sandboxedAccess(sandbox.command) : directAccess;
  const replacements = new Map(
    Object.entries({
      ...byteSafeTools(session.sessionManager.getCwd(), sdk, files),
      ...(worker && readTool(session, sdk, files)),
      ...(sandbox && sandboxedTools(session, sdk, sandbox)),
    }),
  );
  for (const { name, sourceInfo } of session.getAllTools()) {
    const definition = sourceInfo.source === "builtin" && replacements.has(name) && session.getToolDefinition(name);
    if (definition) Object.assign(definition, { execute: replacements.get(name) });
  }
}
