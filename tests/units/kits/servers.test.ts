import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { parsePsTable } from "../../../actors/system/process-table.ts";
import { commandsIn } from "../../../actors/system/runtime-processes.ts";
import { addressOf, listeningPorts, localAddressesIn, parseLsof } from "../../../kits/servers/listening.ts";
import { PortBlocks } from "../../../kits/servers/port-blocks.ts";
import { MAX_LOG_LENGTH } from "../../../kits/servers/protocol.ts";
import { scriptsIn } from "../../../kits/servers/scripts.ts";
import { ServerLog } from "../../../kits/servers/server-log.ts";
import { scratchFolder } from "../../support/scratch.ts";

function folderWith(files: Record<string, string | object> = {}): string {
  const root = scratchFolder();
  mkdirSync(join(root, ".git"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), typeof content === "string" ? content : JSON.stringify(content));
  }
  return root;
}
const commandsOf = async (cwd: string, setting?: unknown) =>
  (await scriptsIn(cwd, setting)).scripts.map(
    ({ name, command, isServer }) => `${name}${isServer ? "*" : ""}: ${command}`,
  );

async function listen(port = 0): Promise<number> {
  const server = createServer().listen(port, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return server.address().port;
}

describe("a folder's scripts", () => {
  test("come from package.json, without its hooks and without names that a shell would interpret", async () => {
    const scripts = {
      dev: "node .",
      predev: "x",
      postinstall: "x",
      preview: "x",
      "build:dev": "x",
      "a; b": "x",
      "-v": "x",
      odd: 3,
    };
    expect(await commandsOf(folderWith({ "package.json": { scripts } }))).toEqual([
      "dev*: npm run dev",
      "preview*: npm run preview",
      "build:dev: npm run build:dev",
    ]);
  });

  test.each([
    [{ "pnpm-lock.yaml": "" }, "pnpm"],
    [{ "yarn.lock": "" }, "yarn"],
    [{ "package.json": { packageManager: "bun@1.2.0" }, "yarn.lock": "" }, "bun"],
    [{ "package.json": { packageManager: "other@1" } }, "npm"],
  ])("use the package manager of a monorepo with %j", async (files, manager) => {
    const root = folderWith({ ...files, "apps/web/package.json": { scripts: { test: "x" } } });
    expect(await commandsOf(join(root, "apps/web"))).toEqual([`test: ${manager} run test`]);
  });

  test.each([
    ["vite", " -- --port %d --strictPort"],
    ["tsc && NODE_ENV=x vite dev --host", " -- --port %d --strictPort"],
    ["ng serve", " -- --port %d"],
    ["vite --port 3000", undefined],
    ["vite build", undefined],
    ["vitest", undefined],
    ["vite & node api.js", undefined],
  ])("pass a port to `%s` only where its last program takes one", async (dev, portArguments) => {
    const { scripts } = await scriptsIn(folderWith({ "package.json": { scripts: { dev } } }), undefined);
    expect(scripts[0]!.portArguments).toBe(portArguments);
  });

  test.each([
    ["as written", (text: string) => text],
    ["with a BOM and CRLF", (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
  ])("come from the other kinds of file, %s", async (_, saved) => {
    const files = {
      "deno.jsonc": '{\n// Tasks\n"tasks": { "start": "deno run main.ts", } }',
      "composer.json": '{ "scripts": { "lint": ["a"], "post-install-cmd": "b" } }',
      Procfile: "web: gunicorn -b :$PORT app\n\n# off: x\nrelease: migrate\n",
      justfile: 'serve port="1":\n  x\nname := "y"\ndeploy target:\n  x\n_private:\n  x\n',
      "Taskfile.yml": "tasks:\n  fmt: gofmt\n  hidden:\n    internal: true\n",
      Makefile: "lint: a.o\n\tcc a: b\nCC := cc\n.PHONY: lint\n%.o: %.c\n",
      "manage.py": "",
    };
    expect(
      await commandsOf(
        folderWith(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, saved(text)]))),
      ),
    ).toEqual([
      "start*: deno task start",
      "lint: composer run lint",
      "web*: gunicorn -b :$PORT app",
      "serve*: just serve",
      "fmt: task fmt",
      "lint (Makefile): make lint",
      "runserver*: python3 manage.py runserver",
    ]);
  });

  test("start with those of the settings, which replace a file's script with the same command", async () => {
    const cwd = folderWith({ "package.json": { scripts: { dev: "vite", test: "x", lint: "x" } } });
    const setting = {
      Test: "npm test",
      App: { command: "npm run dev", server: true },
      Start: { command: "./menu", server: false },
    };
    expect(await commandsOf(cwd, setting)).toEqual([
      "Test: npm test",
      "App*: npm run dev",
      "Start: ./menu",
      "lint: npm run lint",
    ]);
    expect((await scriptsIn(cwd, setting)).scripts[1]!.portArguments).toContain("--port");
  });

  test("pass a port to a configured script however it spells the package manager's command", async () => {
    const cwd = folderWith({ "package.json": { scripts: { dev: "vite" } }, "pnpm-lock.yaml": "" });
    expect((await scriptsIn(cwd, { Dev: "pnpm dev" })).scripts).toMatchObject([
      { name: "Dev", command: "pnpm dev", isServer: true, portArguments: " --port %d --strictPort" },
    ]);
  });

  test("name a broken file or setting, and still offer the others", async () => {
    const { scripts, problems } = await scriptsIn(folderWith({ "package.json": '{\n"scripts": ', Makefile: "all:" }), [
      "x",
    ]);
    expect(scripts).toMatchObject([{ command: "make all" }]);
    expect(problems).toEqual([
      expect.stringMatching(/^package.json could not be read: line 2/),
      expect.stringContaining("tau.workspace/scripts"),
    ]);
  });
});

describe("blocks of ports", () => {
  function storeInMemory() {
    const values = new Map<string, unknown>();
    return {
      readAll: async () => structuredClone(values),
      write: async (key, value) => void values.set(key, structuredClone(value)),
    };
  }

  test("belong to one checkout each, with its subfolders, and outlast the host", async () => {
    const [store, roots] = [storeInMemory(), Array.from({ length: 60 }, () => folderWith())];
    const blocks = new PortBlocks(store);
    const firsts = await Promise.all([...roots, roots[0]!].map((root) => blocks.firstPortOf(root)));
    expect(new Set(firsts.map((first) => Math.floor(first / 10))).size).toBe(60);
    const later = new PortBlocks(store);
    expect(await Promise.all([...roots, roots[0]!].map((root) => later.firstPortOf(join(root, "src"))))).toEqual(
      firsts,
    );
  });

  test("are given away only once their folder is gone", async () => {
    const [store, owner] = [storeInMemory(), folderWith()];
    for (let first = 20_000; first < 30_000; first += 10)
      await store.write(`${first}`, { root: `${owner}/${"./".repeat(first / 10 - 2000)}`, first, servers: [] });
    const [blocks, root] = [new PortBlocks(store), folderWith()];
    await expect(blocks.firstPortOf(root)).rejects.toThrow("blocks of ports are taken");
    rmSync(owner, { recursive: true });
    expect(await blocks.firstPortOf(root)).toBeGreaterThanOrEqual(20_000);
  });

  test("give each server the same port again, and another while that one is in use", async () => {
    const [store, root] = [storeInMemory(), folderWith()];
    const blocks = new PortBlocks(store);
    const first = await blocks.firstPortOf(root);
    expect([await blocks.portFor(root, "web", () => []), await blocks.portFor(root, "api", () => [])]).toEqual([
      first,
      first + 1,
    ]);
    expect(await new PortBlocks(store).portFor(root, "api", () => [])).toBe(first + 1);
    await listen(first);
    expect(await blocks.portFor(root, "web", () => [first + 9])).toBe(first + 8);
  });
});

describe("a server's address", () => {
  test("is found among the sockets of its own processes", async () => {
    const port = await listen();
    const [own, gone] = await listeningPorts([[process.pid], [2 ** 22 + 1]]);
    expect([own!.includes(port), gone]).toEqual([true, []]);
    expect([...parseLsof("p12\nf3\nn*:3000\nf4\nn[::1]:3001\np13\nf9\nn127.0.0.1:80\n")]).toEqual([
      [12, [3000, 3001]],
      [13, [80]],
    ]);
  });

  test("is the one that it printed, but only on a port that it has open", () => {
    const printed = localAddressesIn(
      "Proxy to http://localhost:8080, see http://example.com:5173/. Up at https://0.0.0.0:5173/app/.",
    );
    expect(addressOf([4000, 5173], printed)).toBe("https://localhost:5173/app/");
    expect(addressOf([4000, 5173], printed, 4000)).toBe("http://localhost:4000/");
    expect(addressOf([9229, 20_000])).toBe("http://localhost:20000/");
    expect(addressOf([], printed)).toBeUndefined();
  });
});

test("a log is plain text, and keeps its end", () => {
  const log = new ServerLog(() => {});
  log.write("\u001B[32mready\u001B[0m\r\n");
  expect(log.text).toBe("ready\n");
  log.write(`${"x".repeat(2 * MAX_LOG_LENGTH)}end`);
  expect([log.text.length, log.text.slice(-4)]).toEqual([MAX_LOG_LENGTH, "xend"]);
});

test("an agent's commands are told from its program, its MCP servers and what ran before its first turn", () => {
  const table = parsePsTable(
    [
      "10 1 10 Ss 00:01 worker",
      "11 10 10 S 00:01 agent",
      "12 11 12 S 00:01 mcp-server in a group of its own",
      "13 11 13 Ss 00:01 daemon",
      "20 11 20 Ss 00:01 sh -c npm run dev",
      "21 20 20 S 00:01 npm run dev",
      "22 21 22 Ss 00:01 browser",
      "31 1 30 S 00:01 nohup one",
      "32 1 30 S 00:01 nohup two",
      "40 11 40 Zs 00:01 ended",
    ],
    0,
  );
  expect(commandsIn(table, 10, new Set([10, 11, 13]))).toEqual([
    { pids: [20, 21, 22], heldBy: 11 },
    { pids: [31, 32] },
  ]);
});
