// What core asks of the kit that confines a thread whose access level is `sandbox`.
import * as z from "zod/mini";

const words = z.optional(z.array(z.string("must be text"), "must be a list"));

/** What an agent's program needs in order to run inside a sandbox. A path starts with `~/` or is absolute. */
export const programNeeds = z.strictObject({
  /** Its provider's hosts. `*.` stands for any subdomain. */
  hosts: words,
  /** The files and folders that it writes, such as its conversations. */
  writes: words,
  /** The folders of settings in which it also writes files that need not last. A relative one is in the project. */
  scratch: words,
  /** The secret files that it reads, such as its sign-in and settings. */
  reads: words,
  /** The secret variables that it reads. A name may have `*` in it. */
  variables: words,
});
export type ProgramNeeds = z.infer<typeof programNeeds>;

export const sandboxRequest = z.object({
  thread: z.string(),
  /** The thread's own folder comes first. */
  folders: z.array(z.string()),
  /** A turn is about to start, so the sandbox may be started again if its limits have changed. */
  forTurn: z.boolean(),
  /** The folders are a scratch worktree's. It gets a sandbox of its own, so that the thread's keeps running. */
  isScratch: z.optional(z.boolean()),
  /** Given if the agent's whole program is to be confined. `addresses` are those that its settings name. */
  program: z.optional(z.object({ ...programNeeds.shape, addresses: z.array(z.string()), mcpUrl: z.string() })),
});
export type SandboxRequest = z.infer<typeof sandboxRequest>;

export const sandboxEntry = z.object({
  /** A program that runs its arguments in the sandbox, with its own folder, input, output and exit code. */
  command: z.string(),
  /** A program that takes a shell command as its one argument, and runs it there with the folder's variables. */
  script: z.string(),
  /** A program named `bash`, alone in its folder, that runs Bash there in the same way. */
  shell: z.string(),
  /** A CommonJS module whose `runScript(argument, script, options)` does what `script` does, without a process outside. */
  client: z.optional(z.object({ module: z.string(), argument: z.string() })),
  /** The sandbox's temporary folder. */
  temporary: z.string(),
  /** A folder that the sandbox can read, for the files that are attached to its prompts. */
  attachments: z.string(),
  /** Changes when the sandbox's processes have been ended or its variables have changed, so that a program starts again. */
  stamp: z.string(),
  /** As `command`, for the agent's program, and the address at which that reaches Tau's tools. */
  program: z.optional(z.object({ command: z.string(), mcpUrl: z.string() })),
});
export type SandboxEntry = z.infer<typeof sandboxEntry>;
