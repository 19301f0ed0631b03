// A real Gitea on loopback that holds a sandbox's project, with the real `tea` signed in to it.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished } from "vitest";
import { GITEA_PREFIX } from "./forge-tools.ts";
import { commitProject, offerPrograms } from "./forge.ts";
import type { Sandbox } from "./sandbox.ts";

/** `owner` is the one whom Tau is signed in as. `colleague` has write access, and `stranger` has none. */
export type User = "owner" | "colleague" | "stranger";

const REPO = "/repos/owner/widgets";
const [GITEA, TEA] = ["gitea", "tea"].map((name) => join(GITEA_PREFIX, "bin", name)) as [string, string];
const PASSWORD = "password-of-the-test";
const run = promisify(execFile);

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

const settings = (port: number) => `
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
LFS_START_SERVER = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$8
DISABLE_QUERY_AUTH_TOKEN = true
[cron.update_checker]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[actions]
ENABLED = false
[log]
LEVEL = Error
`;

/** Its own home keeps it running when a test kills all that the sandbox has started. */
async function startServer() {
  const home = mkdtempSync(join(tmpdir(), "tau-gitea-"));
  const port = await freePort();
  mkdirSync(join(home, "custom/conf"), { recursive: true });
  writeFileSync(join(home, "custom/conf/app.ini"), settings(port));
  const options = { cwd: home, env: { HOME: home, USER: "git", GITEA_WORK_DIR: home, PATH: "/usr/bin:/bin" } };
  await run(GITEA, ["migrate"], options);
  const server = spawn(GITEA, ["web"], { ...options, stdio: "ignore" });
  const ended = once(server, "close");
  onTestFinished(async () => {
    server.kill("SIGKILL");
    await ended;
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });
  const admin = ["--admin", "--username=admin", `--password=${PASSWORD}`, "--email=admin@example.invalid"];
  await run(GITEA, ["admin", "user", "create", ...admin, "--must-change-password=false"], options);
  const url = `http://127.0.0.1:${port}`;
  await expect.poll(async () => (await fetch(`${url}/api/healthz`)).ok, { timeout: 120_000 }).toBe(true);
  return url;
}

export class Gitea {
  readonly url: string;

  constructor(url: string) {
    this.url = url;
  }

  /** A path that does not start with a slash is one within the repository. Throws unless the call succeeds. */
  async api(method: string, path: string, body?: object, user: User | "admin" = "owner") {
    const response = await fetch(`${this.url}/api/v1${path.startsWith("/") ? path : `${REPO}/${path}`}`, {
      method,
      headers: { authorization: `Basic ${btoa(`${user}:${PASSWORD}`)}`, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok)
      throw new Error(`${method} ${path} was answered with ${response.status}: ${text}`, { cause: response.status });
    return text ? JSON.parse(text) : undefined;
  }

  /** Creates an issue, and returns its number. */
  async issue(title: string, body = "", user: User = "colleague"): Promise<number> {
    return (await this.api("POST", "issues", { title, body }, user)).number;
  }

  /** All pull requests, oldest first, as the API has them. */
  pulls() {
    return this.api("GET", "pulls?state=all&sort=oldest");
  }

  /** Reports a check's result, as a CI service does. */
  status(commit: string, state: "pending" | "success" | "failure", description = "", context = "ci") {
    return this.api("POST", `statuses/${commit}`, { state, description, context });
  }

  /** Comments on an issue or a pull request as a whole. */
  comment(number: number, body: string, user: User = "colleague") {
    return this.api("POST", `issues/${number}/comments`, { body }, user);
  }

  review(
    number: number,
    event: "APPROVED" | "REQUEST_CHANGES" | "COMMENT",
    { body = "", lines = [] as { path: string; line: number; body: string }[], user = "colleague" as User } = {},
  ) {
    const comments = lines.map(({ line, ...comment }) => ({ ...comment, new_position: line }));
    return this.api("POST", `pulls/${number}/reviews`, { event, body, comments }, user);
  }

  /** Forbids pushes to `main`. A merge then needs these checks and this many approvals. */
  protect({ checks = [] as string[], approvals = 0 } = {}) {
    return this.api("POST", "branch_protections", {
      rule_name: "main",
      enable_status_check: checks.length > 0,
      status_check_contexts: checks,
      required_approvals: approvals,
    });
  }

  /** A file's text at a branch or a commit, or `undefined` if there is no such file. */
  async file(path: string, ref = "main") {
    const response = await fetch(`${this.url}/api/v1${REPO}/raw/${path}?ref=${encodeURIComponent(ref)}`);
    return response.ok ? response.text() : undefined;
  }
}

/**
 * Commits what the project holds to `main`, and pushes that to a new Gitea. Call it before the host starts.
 * It writes the user's config.json, with `kitSettings` and the setting that names the server.
 */
export async function withGitea(box: Sandbox, kitSettings: object = {}): Promise<Gitea> {
  const gitea = new Gitea(await startServer());
  for (const username of ["owner", "colleague", "stranger"]) {
    const user = { username, email: `${username}@example.invalid`, password: PASSWORD, must_change_password: false };
    await gitea.api("POST", "/admin/users", user, "admin");
  }
  await gitea.api("POST", "/user/repos", { name: "widgets", default_branch: "main" });
  await gitea.api("PUT", "collaborators/colleague", { permission: "write" });
  const { sha1: token } = await gitea.api("POST", "/users/owner/tokens", { name: "tea", scopes: ["all"] });

  offerPrograms(box, { tea: TEA });
  await run(TEA, ["login", "add", "--name=test", `--url=${gitea.url}`, `--token=${token}`], { env: box.env });
  box.config({ kitSettings: { "tau.requests/servers": { "127.0.0.1": "gitea" }, ...kitSettings } });
  box.write(join(box.home, ".git-credentials"), `${gitea.url.replace("//", `//owner:${token}@`)}\n`);
  box.git("config", "--global", "credential.helper", "store");
  commitProject(box, `${gitea.url}/owner/widgets.git`);
  // Gitea takes a push in after it has answered it.
  await expect.poll(async () => (await gitea.api("GET", REPO)).empty).toBe(false);
  return gitea;
}
