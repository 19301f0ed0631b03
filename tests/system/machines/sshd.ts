import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { inRoot } from "../../../.config/paths.ts";
import type { Lan, Computer } from "../../support/namespaces.ts";
import { installed } from "../../support/programs.ts";
import type { Sandbox } from "../../support/sandbox.ts";

export function newKey(path: string): string {
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-C", "test", "-f", path]);
  return readFileSync(`${path}.pub`, "utf8");
}

/** Puts a command on the PATH of the sandbox's login shell, which also prints, as many do. */
function onLoginPath(box: Sandbox, name: string, command: string): void {
  const bin = join(box.home, "bin");
  box.write(join(bin, name), `#!/bin/sh\nexec ${command} "$@"\n`);
  chmodSync(join(bin, name), 0o755);
  box.write(join(box.home, ".profile"), `PATH="${bin}:${dirname(process.execPath)}:$PATH"\necho "Welcome back!"\n`);
}

/** OpenSSH finds its files by the account, not by HOME. Gives the public key, and the known hosts' file. */
export function giveSshIdentity(box: Sandbox): { publicKey: string; knownHosts: string } {
  const [config, key, knownHosts] = ["ssh_config", "id", "known_hosts"].map((name) => join(box.home, name));
  box.write(
    config!,
    `IdentityFile ${key}\nIdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile ${knownHosts}\nGlobalKnownHostsFile none\n`,
  );
  onLoginPath(box, "ssh", `/usr/bin/ssh -F ${config}`);
  return { publicKey: newKey(key!), knownHosts: knownHosts! };
}

/** Debian's sshd on that machine, with mounts of its own, in which the only account is `dev` in the sandbox's home. */
export async function startSshd(
  lan: Lan,
  computer: Computer,
  box: Sandbox,
): Promise<{ hostKey: string; authorized: string }> {
  const at = (name: string) => join(box.root, name);
  const hostKey = newKey(at("host-key"));
  onLoginPath(box, "tau", `node ${inRoot("dist/tau.js")}`);
  box.write(at("passwd"), `dev:*:0:0::${box.home}:/bin/sh\nsshd:*:65534:65534::/run/sshd:/bin/false\n`);
  const variables = Object.entries(box.env).map(([name, value]) => `${name}=${value}`);
  box.write(
    at("sshd_config"),
    [
      `ListenAddress ${computer.address}:2222`,
      `HostKey ${at("host-key")}`,
      `AuthorizedKeysFile ${at("authorized")}`,
      `SetEnv ${variables.join(" ")}`,
      "PidFile none\nUsePAM no\nStrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n",
    ].join("\n"),
  );
  const script = `mount --bind "$1" /etc/passwd && mount -t tmpfs tmpfs /run && mkdir /run/sshd && exec ${installed("sshd")} -De -f "$2"`;
  const sshd = box.spawn("unshare", ["--mount", "sh", "-c", script, "sh", at("passwd"), at("sshd_config")]);
  // Its processes write over their environment, by which the sandbox would find them.
  lan.defer(() => {
    const pids = execFileSync(computer.prefix[0]!, ["netns", "pids", computer.prefix[3]!], { encoding: "utf8" });
    for (const pid of pids.split("\n").filter(Boolean))
      try {
        process.kill(Number(pid), "SIGKILL");
      } catch {
        // It has ended with its parent.
      }
  });
  await expect.poll(() => sshd.output.stderr).toContain("Server listening");
  return { hostKey, authorized: at("authorized") };
}
