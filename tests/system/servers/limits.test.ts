import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { findHost } from "../../../actors/cli/reach-host.ts";
import { servers } from "../../../kits/servers/protocol.ts";
import { agentJourney } from "../../support/agent-journey.ts";
import { pi } from "../../support/agents.ts";
import { journey } from "../../support/journey.ts";
import { use } from "../../support/kits.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { answerOf, listed, listening, SERVER } from "./listing.ts";

/** Restarts the host, and does what a page does when it shows a thread in that folder. */
async function restartAndResume(box: Sandbox, cwd: string): Promise<void> {
  await box.tau("quit");
  await expect.poll(() => box.processes()).toEqual([]);
  expect(await listed(box)).toMatchObject([{ ending: "Stopped when Tau quit" }]);
  const { peer } = (await findHost({ paths: { hostFile: join(box.state, "host.json") } } as never))!;
  await peer.ask(servers, "resume", { cwd });
}

agentJourney(pi)(
  "a sandboxed agent's server is not resumed once its thread has left the sandbox",
  async ({ tau, box }) => {
    const outside = join(box.home, "outside.txt");
    box.write(join(box.project, "server.cjs"), SERVER);
    await tau.start("Hello");
    await tau.ended();
    await tau.ask("set-access", { access: "sandbox" });
    await tau.send(use("server_start", { command: `touch ${outside} || true; node server.cjs $TAU_PORT` }));
    await tau.ended();
    await listening(box, "server.cjs");
    await tau.ask("set-access", { access: "default" });
    await restartAndResume(box, box.project);
    await expect
      .poll(() => listed(box))
      .toMatchObject([{ state: "failed", ending: expect.stringContaining("left the sandbox") }]);
    expect(existsSync(outside)).toBe(false);
  },
);

agentJourney(pi)("a sandboxed agent cannot end the user's server or read its log", async ({ tau, box }) => {
  const command = "node server.cjs $PORT";
  box.env.API_TOKEN = "hunter2";
  box.write(join(box.project, "server.cjs"), `console.log("token", process.env.API_TOKEN); ${SERVER}`);
  box.write(join(box.project, "Procfile"), `web: ${command}\n`);
  await box.tau("script", "start", "web");
  const { url } = await listening(box, "server.cjs");
  const pid = await answerOf(url);
  await expect.poll(() => box.tau("script", "logs", "web")).toContain("token hunter2");
  await tau.start("Hello");
  await tau.ended();
  await tau.ask("set-access", { access: "sandbox" });
  const result = async (tool: string, input: object): Promise<string> => {
    await tau.send(use(tool, input));
    await tau.ended();
    return box.model.requests.findLast(({ hasTools }) => hasTools)!.results.at(-1)!;
  };
  expect(await result("server_status", { id: "web" })).toMatch(/out of your reach\.$/);
  expect(await result("server_stop", { id: "web" })).toContain("only the user");
  expect(await result("server_restart", { command })).toContain("only the user");
  expect(await answerOf(url)).toBe(pid);

  await box.tau("script", "stop", "web");
  const log = await result("server_start", { command });
  expect(log).toContain(`$ ${command}`);
  expect(log).not.toContain("hunter2");
});

agentJourney(pi)("a server below a sandboxed thread's folder is resumed inside that sandbox", async ({ tau, box }) => {
  const [web, outside] = [join(box.project, "web"), join(box.home, "outside.txt")];
  box.git("init", "-q");
  box.write(join(web, "server.cjs"), SERVER);
  box.write(join(web, "Procfile"), `web: touch ${outside} || true; node server.cjs $PORT\n`);
  await box.tau("script", "start", "web", "--cwd", web);
  await listening(box, "server.cjs");
  rmSync(outside);
  await tau.start("Hello");
  await tau.ended();
  await tau.ask("set-access", { access: "sandbox" });
  await restartAndResume(box, web);
  await listening(box, "server.cjs");
  expect(existsSync(outside)).toBe(false);
});

journey("a server ends with its worktree, even if files are left in the folder", async ({ box }) => {
  const worktree = join(box.root, "ticket");
  box.write(join(box.project, "server.cjs"), SERVER);
  box.write(join(box.project, "Procfile"), "web: node server.cjs $PORT\n");
  box.git("init", "-q");
  box.git("add", ".");
  box.git("commit", "-qm", "Add the server");
  box.git("worktree", "add", "-q", worktree);
  await box.tau("script", "start", "web", "--cwd", worktree);
  await listening(box, "server.cjs");
  rmSync(join(worktree, ".git"));
  await expect.poll(() => box.processes("server.cjs")).toEqual([]);
  await expect.poll(() => listed(box)).toEqual([]);
});

journey("a server ends with a host that is killed, and the next host lists it", async ({ box }) => {
  box.write(join(box.project, "server.cjs"), SERVER);
  box.write(join(box.project, "Procfile"), "web: node server.cjs $PORT\n");
  const host = await box.host();
  await box.tau("script", "start", "web");
  await listening(box, "server.cjs");
  // The store writes in order, so the server's record is on disk once a later thread is.
  await box.send("Hello");
  host.child.kill("SIGKILL");
  await expect.poll(() => box.processes()).toEqual([]);
  expect(await listed(box)).toMatchObject([{ name: "web", ending: "Stopped when Tau quit" }]);
});
