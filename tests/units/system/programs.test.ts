import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { runScript } from "../../../actors/kit/script.ts";
import { loginEnvironment } from "../../../actors/system/login-environment.ts";
import { runProgram } from "../../../actors/system/run-process.ts";
import { scratchFolder } from "../../support/scratch.ts";

/** Holds the pipes until its folder has a file `go` or is removed. Then it prints, and makes a file `survived`. */
const BACKGROUND = '(until test -e go || ! test -d "$PWD"; do sleep 0.05; done; echo late; touch survived) &';

test.each([
  [0, undefined],
  [3, "failed"],
])("a program's exit code %i is reported even while its background process holds the pipes", async (code, failure) => {
  const cwd = scratchFolder();
  const result = await runProgram(["sh", "-c", `${BACKGROUND} echo done; exit ${code}`], { cwd, deadlineMs: 20_000 });
  expect(result).toEqual({ stdout: "done\n", stderr: "", failure, how: `ended with code ${code}` });
  writeFileSync(join(cwd, "go"), "");
  await expect.poll(() => existsSync(join(cwd, "survived"))).toBe(true);
});

test("all that a program printed is kept, though its background process holds the pipes", async () => {
  const cwd = scratchFolder();
  const script = `${BACKGROUND} head -c 3000000 /dev/zero`;
  expect((await runProgram(["sh", "-c", script], { cwd, deadlineMs: 20_000 })).stdout).toHaveLength(3_000_000);
  let length = 0;
  const ending = new AbortController();
  onTestFinished(() => ending.abort());
  const env = { PATH: process.env.PATH };
  await runScript(script, { name: "It", cwd, env, signal: ending.signal, said: (text) => (length += text.length) });
  expect(length).toBe(3_000_000);
});

test("a login shell that exits early is not reported as slow", async () => {
  const home = scratchFolder();
  const shell = join(home, "shell");
  writeFileSync(shell, `#!/bin/sh\n${BACKGROUND}\nexit 1\n`, { mode: 0o700 });
  const { problem } = await loginEnvironment({ SHELL: shell, HOME: home, PATH: process.env.PATH });
  expect(problem).toBe(`${shell} ended without printing its environment`);
});
