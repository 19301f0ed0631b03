import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { inRoot } from "../../.config/paths.ts";
import { findProgram } from "../../.scripts/chromium.ts";
import { loginEnvironment } from "../../actors/system/login-environment.ts";
import { bash, journey } from "../support/journey.ts";
import { program } from "../support/programs.ts";

function nushell(): string {
  const own = inRoot(".cache/nushell/bin/nu");
  if (!findProgram("nu") && !existsSync(own))
    execFileSync("micromamba", ["create", "-y", "-q", "-p", inRoot(".cache/nushell"), "-c", "conda-forge", "nushell"]);
  return findProgram("nu") ?? own;
}

journey.for([
  ["bash", ".bash_profile", "echo noise; export FROM_SHELL='a b=c'; export PATH=/from/shell:$PATH"],
  ["zsh", ".zshrc", "echo noise; export FROM_SHELL='a b=c'; export PATH=/from/shell:$PATH"],
  ["fish", ".config/fish/config.fish", "echo noise; set -gx FROM_SHELL 'a b=c'; set -gx PATH /from/shell $PATH"],
  [
    "nu",
    ".config/nushell/config.nu",
    "print noise; $env.FROM_SHELL = 'a b=c'; $env.PATH = ($env.PATH | prepend /from/shell)",
  ],
] as const)("an agent's commands get the environment that %s sets up", async ([shell, file, script], { box }) => {
  box.env.SHELL = shell === "nu" ? nushell() : program(shell);
  box.write(join(box.home, file), script);
  expect(await box.tau("run", bash('echo "$FROM_SHELL"; echo "$PATH" | tr : "\\n" | grep from/shell'))).toBe(
    "The tool gave: a b=c\n/from/shell",
  );
});

journey("a login shell that hangs or is missing is reported, and only its variables are lost", async ({ box }) => {
  box.write(join(box.home, ".profile"), "sleep 600");
  expect(await loginEnvironment(box.env, 300)).toEqual({ env: box.env, problem: "/bin/sh did not start within 0.3 s" });
  expect((await loginEnvironment({ ...box.env, SHELL: "/no/shell" })).problem).toContain("/no/shell did not start");
});
