// The user's own OpenSSH carries the link, and decides whom to trust.
import { spawn } from "node:child_process";
import { Duplex } from "node:stream";
import { SSH_MARK } from "../../../machines/protocol/adding-remote-hosts.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import type { Channel } from "../../../transports/channel.ts";
import { streamChannel } from "../../../transports/stream.ts";
import { LinkFault } from "../../client/link-fault.ts";
import { onChildEnd } from "../../system/child-end.ts";
import type { SshRoute } from "./saved.ts";

/** Narrow, because an ssh_config may hand the user and the host to a shell, as `%r` and `%h`. */
const TARGET = /^ssh:\/\/(?:(\w[\w.@-]*)@)?(?:(\w[\w.-]*)|\[([\da-f:.]+)\])(?::(\d{1,5}))?\/?$/i;

/** No prompts, since there is no terminal, and none of the options that the user's config adds for a login. */
const OPTIONS = [
  "BatchMode=yes",
  "ConnectTimeout=10",
  "RequestTTY=no",
  "RemoteCommand=none",
  "ClearAllForwardings=yes",
  "ForwardAgent=no",
  "ForwardX11=no",
  "PermitLocalCommand=no",
  "ControlMaster=no",
].map((option) => `-o${option}`);

const NOT_FOUND = 127;

type RemoteCommand = "pipe" | "admit";

export function sshArguments({ target, tau }: SshRoute, command: RemoteCommand): string[] {
  const [, user, name, ipv6, port] = TARGET.exec(target) ?? [];
  const host = name ?? ipv6;
  if (host === undefined || target.length > 300 || Number(port ?? 22) < 1 || Number(port ?? 22) > 65_535)
    throw new Refusal(
      "invalid",
      `${JSON.stringify(target.slice(0, 300))} is not of the form ssh://[user@]host[:port].`,
    );
  // Only a login shell knows where a version manager or Homebrew has put `tau`.
  const remote = tau === undefined ? `exec "$SHELL" -lc 'exec tau machine ${command}'` : `${tau} machine ${command}`;
  return [...OPTIONS, ...(user ? ["-l", user] : []), ...(port ? ["-p", port] : []), "--", host, remote];
}

function faultOf({ target }: SshRoute, code: number | null, said: string): LinkFault {
  const last = said.trim().split(/\r?\n/).at(-1) || `ssh ended with status ${code}.`;
  const byHand = `\`ssh ${target}\``;
  if (said.includes("IDENTIFICATION HAS CHANGED"))
    return new LinkFault("key-changed", `The SSH host key has changed. Run ${byHand} for details.`);
  if (said.includes("Host key verification failed"))
    return new LinkFault("signed-out", `OpenSSH does not know this host's key yet. Run ${byHand} once, and check it.`);
  // Many servers would ban this computer if it kept trying.
  if (/Permission denied \(|Too many authentication failures/.test(said))
    return new LinkFault(
      "signed-out",
      `${last} ${byHand} must work without asking for a password. Set up an SSH key or ssh-agent.`,
    );
  if (code === NOT_FOUND)
    return new LinkFault(
      "outdated",
      "There is no `tau` on its PATH. Install Tau there, or name it with `tau machine add --tau`.",
    );
  return new LinkFault("unreachable", last);
}

/** Runs `tau machine <command>` there. Resolves once that has begun, with packets to and from it. */
export async function openSsh(
  route: SshRoute,
  command: RemoteCommand,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<Channel> {
  // Detached, so that no prompt of a jump host's ssh can take the host's terminal.
  const child = spawn("ssh", sshArguments(route, command), {
    env,
    signal,
    detached: process.platform !== "win32",
    windowsHide: true,
  });
  let said = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => (said = (said + text).slice(-4000)));
  const begun = new Promise<void>((resolve) => {
    let seen = "";
    // A shell's start-up files may print first. After the mark, the other end waits for us.
    const skip = (chunk: Buffer): void => {
      seen = (seen + chunk.toString("latin1")).slice(-4000);
      if (!seen.includes(SSH_MARK)) return;
      child.stdout.off("data", skip).pause();
      resolve();
    };
    child.stdout.on("data", skip);
  });
  const ended = new Promise<never>((_, reject) => {
    onChildEnd(child, (code) => reject(faultOf(route, code, said)));
    child.on("error", ({ message }) =>
      reject(new LinkFault("unreachable", `OpenSSH's \`ssh\` could not be run: ${message}`)),
    );
  });
  await Promise.race([begun, ended]);
  return streamChannel(Duplex.from({ readable: child.stdout, writable: child.stdin }));
}
