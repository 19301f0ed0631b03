// Runs inside the user's own `pi`. Pi's types are all that it imports of Pi: the extension's file hands over the rest.
import { randomBytes } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import type * as Sdk from "@earendil-works/pi-coding-agent";
import { BRIDGE_VERSION } from "../../../../machines/protocol/pi-bridge.ts";
import { messageOf } from "../../../../machines/protocol/refusal.ts";
import { birthOf } from "../../../system/process-birth.ts";
import { replaceBuiltinTools } from "../../worker/builtin-tools.ts";
import { type Claim, claimPath, claimsFolder, isFor, liveClaims, removeClaim, socketPath } from "../claims.ts";
import { listen } from "./socket.ts";
import { TerminalSession } from "./terminal-session.ts";

interface Loaded {
  readonly pi: Sdk.ExtensionAPI;
  readonly context: Sdk.ExtensionContext;
  readonly sdk: typeof Sdk;
}

/** A session outlives a /reload, and so does a prompt on its way into it. */
const sessions = new WeakMap<Sdk.AgentSession, TerminalSession>();
let claimed: { folder: string; claim: Claim } | undefined;
let closeSocket: (() => void) | undefined;

function release(): void {
  if (claimed) removeClaim(claimed.folder, process.pid);
  claimed = undefined;
}
process.on("exit", release);

function writeClaim(folder: string, thread: string, journal: string): Claim {
  const claim: Claim = {
    pid: process.pid,
    birth: birthOf(process.pid) ?? "",
    thread,
    journal,
    since: claimed?.claim.journal === journal ? claimed.claim.since : Date.now(),
    version: BRIDGE_VERSION,
    token: randomBytes(32).toString("base64url"),
  };
  const path = claimPath(folder, process.pid);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  chmodSync(folder, 0o700);
  writeFileSync(`${path}.part`, JSON.stringify(claim), { mode: 0o600 });
  renameSync(`${path}.part`, path);
  claimed = { folder, claim };
  return claim;
}

/** An extension's API does not report what became of a prompt. The session does, and is found as a call's `this`. */
function captureSession({ pi, sdk }: Loaded): Sdk.AgentSession {
  const { prototype } = sdk.AgentSession;
  const original: unknown = Reflect.get(prototype, "getActiveToolNames");
  const callers: Sdk.AgentSession[] = [];
  prototype.getActiveToolNames = function (this: Sdk.AgentSession): string[] {
    callers.push(this);
    return [];
  };
  try {
    pi.getActiveTools();
  } finally {
    Reflect.set(prototype, "getActiveToolNames", original);
  }
  const [session] = callers;
  if (typeof session?.sessionManager._persist !== "function")
    throw new Error(`The bridge does not work with Pi ${sdk.VERSION}.`);
  return session;
}

function otherWriter(folder: string, journal: string, shared: TerminalSession): string | undefined {
  const first = liveClaims(folder).find((claim) => isFor(claim, journal));
  if (first && first.pid !== process.pid)
    return `Another pi (process ${first.pid}) has this session open, and Tau follows that one.`;
  if (shared.stale)
    return "This session has changed since pi opened it. Open it again with /resume, or it will branch.";
  return undefined;
}

/** Claims the session that has just been opened or reloaded, and serves it. */
export async function share(loaded: Loaded): Promise<void> {
  const { pi, context, sdk } = loaded;
  const journal = context.sessionManager.getSessionFile();
  closeSocket?.();
  if (journal === undefined) return release();
  const folder = claimsFolder(sdk.getAgentDir());
  try {
    // The claim comes first: even if the rest fails, Tau must keep out.
    const { token } = writeClaim(folder, context.sessionManager.getSessionId(), journal);
    const session = captureSession(loaded);
    replaceBuiltinTools(session, sdk);
    const shared = sessions.get(session) ?? new TerminalSession(session, journal);
    sessions.set(session, shared);
    const warning = otherWriter(folder, journal, shared);
    if (warning) context.ui.notify(warning, "warning");
    pi.on("session_tree", () => shared.moved());
    closeSocket = await listen({
      path: socketPath(folder, { pid: process.pid, token }),
      token,
      directory: shared.directory,
      attached: (any) => context.ui.setStatus("tau", any ? "Shared with Tau" : undefined),
    });
  } catch (error) {
    context.ui.notify(`Tau cannot attach to this session. ${messageOf(error)}`, "warning");
  }
}

/** Pi may still write after this, so the claim stays until the next session's replaces it or the process ends. */
export function unshare(extension: string): void {
  closeSocket?.();
  closeSocket = undefined;
  if (!existsSync(extension)) release();
}
