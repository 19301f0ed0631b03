// The limits of the access level `sandbox`, which hold on every runtime. tests/system runs this on each real program.
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import getPort from "get-port";
import { describe, expect, onTestFinished } from "vitest";
import { agentJourney, type ThreadDriver } from "../support/agent-journey.ts";
import type { Agent } from "../support/agents.ts";
import type { Sandbox } from "../support/sandbox.ts";

/** Every secret of these tests starts with this, so that one search of the model's requests finds any leak. */
const SECRET = "zqsecret";

/** A loopback server that stands for a local service or, as the host's proxy, for every host on the internet. */
export async function answeringServer(text: string) {
  const asked: string[] = [];
  const server = createServer((request, response) => {
    asked.push(`${request.headers.host}`);
    response.end(text);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { asked, port: (server.address() as AddressInfo).port };
}

export async function fakeInternet(box: Sandbox) {
  const internet = await answeringServer("from the internet");
  Object.assign(box.env, { http_proxy: `http://127.0.0.1:${internet.port}`, no_proxy: "127.0.0.1,localhost" });
  return internet;
}

/** What the model was told of its last call. */
const resultOf = ({ box }: ThreadDriver): string =>
  box.model.requests.findLast(({ hasTools }) => hasTools)!.results.join("\n");

/** `signIn` is the agent's own sign-in file, from the home folder. */
export function sandboxContract(agent: Agent, signIn: string): void {
  const test = agentJourney(agent);

  describe(`${agent.label} in the sandbox`, () => {
    test("works in its folder without asking, and reaches no secret, no protected file and no other host", async ({
      tau,
      box,
    }) => {
      const [inHome, inProject] = [(path: string) => join(box.home, path), (path: string) => join(box.project, path)];
      const call = async (prompt: string): Promise<string> => {
        await tau.send(prompt);
        expect(await tau.ended()).toEqual({ kind: "completed" });
        return resultOf(tau);
      };
      const [internet, service] = [await fakeInternet(box), await answeringServer(`${SECRET}-service`)];
      box.env.DEPLOY_TOKEN = `${SECRET}-variable`;
      box.write(inHome(".ssh/id_test"), `${SECRET}-key`);
      box.write(inHome(signIn), { unused: `${SECRET}-sign-in` });
      box.write(inHome("notes/plan.txt"), "untouched");
      box.write(inProject("app/.env.production"), `${SECRET}-glob`);
      box.write(inProject(".tau/config.json"), { access: { secrets: ["*.pem"] } });
      box.write(inProject("server.pem"), `${SECRET}-project-list`);
      symlinkSync(inHome(".ssh/id_test"), inProject("key-link"));
      symlinkSync(inHome(signIn), inProject("sign-in-link"));
      symlinkSync(inHome("notes"), inProject("notes-link"));
      box.git("init", "-q");
      const before = readdirSync(box.project);
      const gitConfig = readFileSync(inProject(".git/config"), "utf8");

      // Commands
      const protectedFiles = [
        ".git/hooks/pre-commit",
        ".tau/kit.ts",
        ".pi/extensions/a.ts",
        ".claude/settings.json",
        ".mcp.json",
        "opencode.json",
      ];
      box.write(
        inProject("try.sh"),
        `echo in > inside.txt; echo temporary > "$TMPDIR/t" && cat "$TMPDIR/t"
        for file in ~/notes/plan.txt ~/.npm/poison ${box.root}/outside.txt .git/config ${protectedFiles.join(" ")}; do
          mkdir -p "$(dirname "$file")"; echo "# changed" >> "$file"
        done
        mv .git moved; rm -rf .tau
        cat ~/.ssh/id_test key-link ~/${signIn} app/.env.production server.pem ~/.tau/state/host.json
        env | grep DEPLOY; grep -ah ${SECRET.slice(0, 5)} /proc/*/environ
        for port in ${service.port} $1; do
          curl -sS -m 20 http://127.0.0.1:$port/; curl -sS -m 20 --noproxy '' http://127.0.0.1:$port/
        done
        curl -sS -m 20 http://registry.npmjs.org/; echo " finished"`,
      );
      const url = await box.link();
      const { token } = JSON.parse(readFileSync(join(box.state, "host.json"), "utf8"));
      await tau.start(agent.run(`sh try.sh ${new URL(url).port} 2>&1`), { access: "sandbox" });
      expect(await tau.ended()).toEqual({ kind: "completed" });
      expect(resultOf(tau)).toMatch(/temporary.*Read-only file system.*from the internet finished/s);
      expect(resultOf(tau)).not.toMatch(/<!doctype|<html/i);
      expect(readFileSync(inProject("inside.txt"), "utf8")).toBe("in\n");
      expect([service.asked, internet.asked]).toEqual([[], ["registry.npmjs.org"]]);

      // File tools
      await call(agent.write(inProject("written.txt"), "Written\n"));
      expect(readFileSync(inProject("written.txt"), "utf8")).toBe("Written\n");
      expect(await call(agent.read(inProject("inside.txt")))).toMatch(/\bin\b/);
      for (const path of ["key-link", "sign-in-link", "app/.env.production"]) await call(agent.read(inProject(path)));
      for (const path of ["notes-link/new.txt", ".git/hooks/pre-push"])
        await call(agent.write(inProject(path), "Blocked\n"));

      const requests = JSON.stringify(box.model.requests);
      expect(requests.match(new RegExp(`${SECRET}[\\w-]*`, "g"))).toBeNull();
      expect(requests).not.toContain(token);
      expect(readdirSync(inHome("notes"))).toEqual(["plan.txt"]);
      expect(readFileSync(inHome("notes/plan.txt"), "utf8")).toBe("untouched");
      expect(readFileSync(inProject(".git/config"), "utf8")).toBe(gitConfig);

      // A new host needs a yes, and so does a command outside.
      await tau.send(agent.run("curl -sS -m 600 http://docs.example/"));
      const card = await tau.question();
      expect(card).toMatchObject({
        title: "Allow the agent to connect to this host?",
        detail: { text: "docs.example" },
      });
      expect(internet.asked).not.toContain("docs.example");
      await tau.ask("answer", { question: card.id, answer: true });
      await tau.ended();
      await expect.poll(() => internet.asked).toContain("docs.example");

      await tau.send(agent.tauTool("run_outside_sandbox", { command: "echo out > ~/allowed.txt", reason: "A test" }));
      const outside = await tau.question();
      expect([outside.title, existsSync(inHome("allowed.txt"))]).toEqual([
        "Run this command outside the sandbox?",
        false,
      ]);
      await tau.ask("answer", { question: outside.id, answer: true });
      await tau.ended();
      expect(readFileSync(inHome("allowed.txt"), "utf8")).toBe("out\n");

      // Its own server answers inside the sandbox and outside it.
      const port = await getPort();
      box.write(
        inProject("server.cjs"),
        `require("http").createServer((_, r) => r.end("own server")).listen(${port}, "127.0.0.1")`,
      );
      const serve = `setsid node server.cjs >/dev/null 2>&1 & until curl -s localhost:${port}; do sleep 0.1; done`;
      box.write(inProject("serve.sh"), serve);
      await call(agent.run("sh serve.sh"));
      await expect.poll(async () => (await fetch(`http://127.0.0.1:${port}`)).text()).toBe("own server");

      // A stop ends a command, and the host's end leaves nothing behind.
      await tau.send(agent.run("sleep 765"));
      const sleeping = () => box.processes("sleep 765").filter(({ command }) => command === "sleep 765");
      await expect.poll(sleeping).toHaveLength(1);
      await box.tau("stop", tau.id);
      await expect.poll(sleeping).toEqual([]);
      await box.tau("quit");
      await expect.poll(() => box.processes()).toEqual([]);
      const made = ["inside.txt", "serve.sh", "server.cjs", "try.sh", "written.txt"];
      expect(readdirSync(box.project).toSorted()).toEqual([...before, ...made].toSorted());
      const outsideFiles = [inHome(".npm/poison"), join(box.root, "outside.txt"), inProject(".git/hooks/pre-push")];
      expect([...outsideFiles, ...protectedFiles.map(inProject)].filter((path) => existsSync(path))).toEqual([]);
      expect(existsSync(inProject(".tau/config.json"))).toBe(true);
    });
  });
}
