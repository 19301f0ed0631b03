// Pi reads `process.env` and `process.cwd()`, which all sessions in a process would have in common. In a shared worker, both
// follow the session on whose behalf the code runs.
import { AsyncLocalStorage } from "node:async_hooks";
import { SOLE_LEASE } from "../../../machines/protocol/runtime.ts";
import type { FolderVariables } from "../../../machines/protocol/tools.ts";
import { TAG_VARIABLE } from "../../system/process-tags.ts";

export const WORKER_TAG = process.env[TAG_VARIABLE] ?? "";

/** Pi's limit of two is meant for one session. Here, a script that waits for an approval would hold up other threads. */
const SHARED_DEFAULTS: NodeJS.ProcessEnv = { PI_CODEMODE_MAX_WORKERS: "64" };

const workerEnv = process.env;
const workerCwd = process.cwd.bind(process);
const current = new AsyncLocalStorage<SessionEnvironment>();

/** The lease on whose behalf the calling code runs. */
export const currentLease = (): string => current.getStore()?.lease ?? SOLE_LEASE;

/** An error that nothing catches ends only the session that caused it. */
function blameSession(error: unknown): void {
  console.error(error);
  const session = current.getStore();
  if (session) session.crashed(error);
  else process.exit(1);
}

function followSessions(): void {
  if (process.env !== workerEnv) return;
  process.on("uncaughtException", blameSession).on("unhandledRejection", blameSession);
  const env = (): NodeJS.ProcessEnv => current.getStore()?.env ?? workerEnv;
  // A module may keep `process.env` itself, so that must stay one object.
  process.env = new Proxy<NodeJS.ProcessEnv>(
    {},
    {
      get: (_, name: string) => env()[name] ?? SHARED_DEFAULTS[name],
      set: (_, name, value) => Reflect.set(env(), name, String(value)),
      deleteProperty: (_, name) => Reflect.deleteProperty(env(), name),
      has: (_, name) => name in env(),
      ownKeys: () => Reflect.ownKeys(env()),
      getOwnPropertyDescriptor: (_, name) => Reflect.getOwnPropertyDescriptor(env(), name),
    },
  );
  process.cwd = (): string => current.getStore()?.cwd ?? workerCwd();
}

/** The variables, the working folder and the process tag of one session. */
export class SessionEnvironment {
  readonly lease: string;
  readonly tag: string;
  readonly env: NodeJS.ProcessEnv;
  readonly crashed: (error: unknown) => void;
  cwd: string | undefined;
  /** The values that the folder's variables have replaced. */
  #replaced: FolderVariables = {};

  /** A session that has the process to itself uses the real environment, where its extensions expect it. */
  constructor(lease: string, crashed: (error: unknown) => void) {
    const isShared = lease !== SOLE_LEASE;
    this.lease = lease;
    this.crashed = crashed;
    this.tag = isShared ? `${WORKER_TAG}${lease}/` : WORKER_TAG;
    this.env = isShared ? { ...workerEnv, [TAG_VARIABLE]: this.tag } : workerEnv;
    if (isShared) followSessions();
  }

  run<Result>(work: () => Result): Result {
    return current.run(this, work);
  }

  /** Moves to a folder, with its variables in place of the last folder's. */
  enter(cwd: string, variables: FolderVariables = {}): void {
    // It also refuses a folder that is gone.
    process.chdir(cwd);
    if (this.env !== workerEnv) {
      // A shared worker must not stay in a folder that may be removed.
      process.chdir("/");
      this.cwd = cwd;
    }
    this.#assign(this.#replaced);
    this.#replaced = Object.fromEntries(Object.keys(variables).map((name) => [name, this.env[name] ?? null]));
    this.#assign(variables);
  }

  #assign(variables: FolderVariables): void {
    for (const [name, value] of Object.entries(variables)) {
      if (value === null) delete this.env[name];
      else this.env[name] = value;
    }
  }
}
