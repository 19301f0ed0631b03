// How Pi's file tools reach files: directly, or through the thread's sandbox, which then enforces its limits on them too.
import { access, constants, mkdir, readFile, stat, writeFile } from "node:fs/promises";
import { MAX_OUTPUT_MB, runProcess } from "../../system/run-process.ts";

export interface FileAccess {
  read(path: string): Promise<Buffer>;
  write(path: string, bytes: Buffer): Promise<void>;
  makeFolder(path: string): Promise<void>;
  isFile(path: string): Promise<boolean>;
  /** Rejects if an edit of the file could not be saved. */
  checkWritable(path: string): Promise<void>;
}

const isFile = async (path: string): Promise<boolean> =>
  (await stat(path, { throwIfNoEntry: false }))?.isFile() ?? false;

/** A wait on a pipe cannot be aborted. It takes one of Node's four file threads, which all sessions in the process need. */
export async function refusePipeOrDevice(path: string): Promise<void> {
  const stats = await stat(path, { throwIfNoEntry: false });
  if (stats?.isFIFO() || stats?.isCharacterDevice())
    throw new Error(`${path} is a pipe or a device, not a file. Use a command instead.`);
}

export const directAccess: FileAccess = {
  read: (path) => refusePipeOrDevice(path).then(() => readFile(path)),
  write: (path, bytes) => refusePipeOrDevice(path).then(() => writeFile(path, bytes)),
  makeFolder: async (path) => {
    await mkdir(path, { recursive: true });
  },
  isFile,
  checkWritable: (path) => access(path, constants.R_OK | constants.W_OK),
};

/** `command` runs its arguments in the sandbox. A check reveals no content, so it is made directly. */
export function sandboxedAccess(command: string): FileAccess {
  const run = async (script: string, path: string, input?: Buffer): Promise<Buffer> => {
    const { stdout, stderr, code, stopped } = await runProcess([command, "/bin/sh", "-c", script, "sandbox", path], {
      input,
    });
    if (stopped) throw new Error(`${path} is larger than ${MAX_OUTPUT_MB} MB. Read a part of it with a command.`);
    if (code !== 0) throw new Error(stderr.toString().trim() || `${path} could not be reached in the sandbox.`);
    return stdout;
  };
  return {
    ...directAccess,
    // A pipe would block for ever.
    read: (path) => run('if [ -p "$1" ]; then exit 1; fi; exec cat "$1"', path),
    write: async (path, bytes) => {
      await run('if [ -p "$1" ]; then exit 1; fi; mkdir -p "${1%/*}" && exec cat >"$1"', path, bytes);
    },
    // `write` makes it, which saves a process.
    makeFolder: () => Promise.resolve(),
  };
}
