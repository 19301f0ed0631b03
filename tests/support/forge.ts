// A sandbox whose project has a remote that can be pushed to, with the real `gh` or `glab` signed in to its API.
import { appendFileSync, chmodSync, mkdirSync, symlinkSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { TauPage } from "./browser.ts";
import { ForgeServer, TOKEN } from "./forge-server.ts";
import { PREFIX } from "./forge-tools.ts";
import type { Sandbox } from "./sandbox.ts";

/** Puts these forge CLIs on the login shell's PATH. The others only fail, so that no test starts this machine's. */
export function offerPrograms(box: Sandbox, programs: Record<string, string>) {
  const bin = join(box.home, "forge-bin");
  mkdirSync(bin);
  for (const name of ["gh", "glab", "tea", "az"]) symlinkSync(programs[name] ?? "/usr/bin/false", join(bin, name));
  appendFileSync(join(box.home, ".profile"), `PATH="${bin}:$PATH"\n`);
  Object.assign(box.env, {
    GIT_CONFIG_NOSYSTEM: "1",
    GH_NO_UPDATE_NOTIFIER: "1",
    GH_TELEMETRY: "false",
    GLAB_CHECK_UPDATE: "false",
    GLAB_SEND_TELEMETRY: "false",
  });
}

/** Commits what the project holds to `main`, and pushes that to `address`. */
export function commitProject(box: Sandbox, address: string) {
  box.git("init", "-q", "-b", "main");
  box.git("config", "--global", "user.name", "Test");
  box.git("config", "--global", "user.email", "test@example.invalid");
  box.git("add", "-A");
  box.git("commit", "-q", "--allow-empty", "-m", "Start");
  box.git("remote", "add", "origin", address);
  box.git("push", "-q", "-u", "origin", "main");
  box.git("remote", "set-head", "origin", "main");
}

/** Call it before the host starts. */
function withRemote(box: Sandbox, address: string) {
  const bare = join(box.root, "remote.git");
  offerPrograms(box, { gh: join(PREFIX, "bin/gh"), glab: join(PREFIX, "bin/glab") });
  box.git("init", "-q", "--bare", "-b", "main", bare);
  box.git("config", "--global", `url.${bare}.insteadOf`, address);
  commitProject(box, address);
  const server = new ForgeServer(bare);
  onTestFinished(() => server.close());
  return server;
}

/** `gh` speaks to a socket in the sandbox, whatever host it is asked about. */
export async function withGitHub(box: Sandbox): Promise<ForgeServer> {
  const server = withRemote(box, "http://github.localhost/acme/widgets.git");
  const path = join(box.root, "github.sock");
  await server.listen({ path });
  const login = { oauth_token: TOKEN };
  box.write(join(box.home, ".config/gh/config.yml"), `version: "1"\nhttp_unix_socket: ${path}\n`);
  box.write(
    join(box.home, ".config/gh/hosts.yml"),
    `github.localhost: ${JSON.stringify({ ...login, user: "test", users: { test: login } })}\n`,
  );
  return server;
}

/** Its host's name, `code.localhost`, does not tell its provider. */
export async function withGitLab(box: Sandbox): Promise<ForgeServer> {
  const server = withRemote(box, "http://code.localhost/acme/tools/widgets.git");
  const { port } = (await server.listen({ port: 0, host: "127.0.0.1" })) as AddressInfo;
  const file = join(box.home, ".config/glab-cli/config.yml");
  const login = `    token: ${TOKEN}\n    api_protocol: http\n    api_host: 127.0.0.1:${port}\n`;
  box.write(file, `host: code.localhost\ncheck_update: false\ntelemetry: false\nhosts:\n  code.localhost:\n${login}`);
  chmodSync(file, 0o600);
  return server;
}

/** Opens a request for the branch on screen from the palette, pushing first if that is needed. */
export async function openRequest(tau: TauPage, title: string): Promise<void> {
  await tau.palette("Create pull request");
  const dialog = tau.page.getByRole("dialog", { name: /^Create .*request/ });
  await dialog.getByText("Only committed changes are included.").waitFor();
  await dialog.getByLabel("Title").fill(title);
  await dialog.getByRole("button", { name: /^(Push and create|Create)$/ }).click();
  await tau.says(/^Created [#!]\d+\.$/);
  await dialog.waitFor({ state: "detached" });
}
