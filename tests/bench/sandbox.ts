// What the sandbox adds to a command's start, to a turn's start, and to installing and testing a real project.
import { execFile } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { inRoot } from "../../.config/paths.ts";
import { Sandbox } from "../support/sandbox.ts";
import { median } from "./measuring.ts";

const run = promisify(execFile);
const bash = (command: string): string => `use bash ${JSON.stringify({ command })}`;
/** Packages that Tau itself has installed, packed into files so that no registry is needed. */
const PACKAGES = ["zod", "xstate", "lucide-react", "marked", "yaml", "react", "diff", "ws"];
const TEST = `import { test } from "node:test"; import { z } from "zod"; import { parse } from "yaml";
test("parses", () => { for (let n = 0; n < 5000; n++) z.object({ n: z.number() }).parse(parse("n: " + n)); });`;

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Runs both in turn, so that a change in the machine's load affects them alike. */
async function compare(times: number, work: (isSandboxed: boolean) => Promise<number>): Promise<string> {
  const [plain, sandboxed]: number[][] = [[], []];
  for (let time = 0; time < times; time++) {
    plain!.push(await work(false));
    sandboxed!.push(await work(true));
  }
  return `${median(plain!).toFixed(0)} ms | ${median(sandboxed!).toFixed(0)} ms`;
}

export async function sandboxFigures(): Promise<Record<string, string>> {
  const box = await Sandbox.create();
  try {
    box.write(join(box.project, "package.json"), { name: "sample", type: "module", scripts: { test: "node --test" } });
    for (let file = 0; file < 8; file++) box.write(join(box.project, `${file}.test.js`), TEST);
    const options = { cwd: box.project, env: { ...box.env, npm_config_offline: "true", npm_config_audit: "false" } };
    await run("npm", ["pack", "--ignore-scripts", ...PACKAGES.map((name) => inRoot(`node_modules/${name}`))], {
      ...options,
      maxBuffer: 1 << 26,
    });
    const packed = readdirSync(box.project).filter((name) => name.endsWith(".tgz"));
    await run("npm", ["install", "--ignore-scripts", ...packed.map((name) => `./${name}`)], options);

    const start = (isSandboxed: boolean): Promise<string> =>
      box.tau("run", "--access", isSandboxed ? "sandbox" : "full", "Hello");
    await start(false);
    const newThread = await compare(5, (isSandboxed) => timed(() => start(isSandboxed)));
    const [sandboxed, plain] = await box.json<{ id: string }[]>("threads");
    /** The time from the model's call to its result, as the model sees it. */
    const call = async (isSandboxed: boolean, command: string): Promise<number> => {
      const times: number[] = [];
      box.model.on(bash(command), ({ results }, reply) => {
        times.push(performance.now());
        if (results.length === 0) return reply.call("bash", { command });
        reply.say(results[0]!.slice(-200));
      });
      const said = await box.tau("run", "--thread", (isSandboxed ? sandboxed : plain)!.id, bash(command));
      if (!said.endsWith("finished")) throw new Error(`${command} failed: ${said}`);
      return times[1]! - times[0]!;
    };
    return {
      "": "Full access | Sandbox",
      "A new thread's answer": newThread,
      "A call of `echo`": await compare(21, (isSandboxed) => call(isSandboxed, "echo finished")),
      "`npm ci` and `npm test`": await compare(5, (isSandboxed) => {
        rmSync(join(box.project, "node_modules"), { recursive: true, force: true });
        return call(isSandboxed, "npm ci --offline --ignore-scripts --no-audit && npm test && echo finished");
      }),
    };
  } finally {
    await box.close();
  }
}
