import { chmodSync, existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { bash, journey } from "../../support/journey.ts";
import { mise, program } from "../../support/programs.ts";
import type { Sandbox } from "../../support/sandbox.ts";

function repository(box: Sandbox, files: Record<string, string>) {
  box.write(join(box.home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n");
  box.write(join(box.home, ".profile"), `PATH="$HOME/bin:${dirname(mise())}:$PATH"\n`);
  for (const [name, text] of Object.entries(files)) box.write(join(box.project, name), text);
  box.git("init", "-qb", "main");
  box.git("add", "-A");
  box.git("commit", "-qm", "First");
}

const seen = async (box: Sandbox, ...options: string[]) =>
  /harbour=\[(.*?)\]/.exec(await box.tau("run", ...options, bash("echo harbour=[$HARBOUR]")))?.[1];
const latest = async (box: Sandbox) => (await box.json<{ id: string; cwd: string }[]>("threads"))[0]!;

journey.for([
  ["direnv", ".envrc", (value: string) => `export HARBOUR=${value}\n`, () => [program("direnv"), "allow"]],
  ["mise", "mise.toml", (value: string) => `[env]\nHARBOUR = "${value}"\n`, () => [mise(), "trust"]],
] as const)(
  "%s sets variables once it is allowed, and in a worktree for as long as the file is the project's",
  async ([, name, textOf, allowing], { box }) => {
    repository(box, { [name]: textOf("open"), "sub/a": "" });
    const allow = async () => {
      const [path = "", ...args] = allowing();
      expect((await box.spawn(path, args).ended).code).toBe(0);
    };
    expect([await seen(box), await seen(box, "--worktree")]).toEqual(["", ""]);
    const { id, cwd } = await latest(box);
    await allow();
    expect([await seen(box, "--cwd", "sub"), await seen(box, "--thread", id)]).toEqual(["open", "open"]);
    box.write(join(cwd, name), textOf("edited"));
    expect(await seen(box, "--thread", id)).toBe("");
    box.write(join(box.project, name), textOf("edited"));
    await allow();
    expect(await seen(box, "--thread", id)).toBe("edited");
  },
);

journey(
  "an .envrc runs once, a set-up script gets its variables, and a folder without one runs no program",
  async ({ box }) => {
    repository(box, { a: "" });
    box.write(join(box.home, "bin/direnv"), `#!/bin/sh\ntouch ~/called; exec ${program("direnv")} "$@"\n`);
    chmodSync(join(box.home, "bin/direnv"), 0o755);
    expect([await seen(box), existsSync(join(box.home, "called"))]).toEqual(["", false]);

    box.write(join(box.project, ".envrc"), 'echo >> runs; export HARBOUR="$(wc -l < runs)"\n');
    box.git("add", "-A");
    box.git("commit", "-qm", "Second");
    await box.spawn(program("direnv"), ["allow"]).ended;
    box.config({ kitSettings: { "tau.workspace/setup": 'touch "set-up-$HARBOUR"' } });
    expect(await seen(box, "--worktree")).toBe("1");
    const { id, cwd } = await latest(box);
    expect([await seen(box, "--thread", id), existsSync(join(cwd, "set-up-1"))]).toEqual(["1", true]);
  },
);

journey("what a sandboxed agent writes is not run by direnv", async ({ box }) => {
  repository(box, { ".envrc": "source_env settings.sh\n", "settings.sh": "" });
  await box.spawn(program("direnv"), ["allow"]).ended;
  await box.tau("run", "--access", "sandbox", bash(`echo 'touch ${box.home}/ran' > settings.sh`));
  await box.tau("run", "--thread", (await latest(box)).id, "Go on");
  expect(existsSync(join(box.home, "ran"))).toBe(false);
  await box.spawn(program("direnv"), ["export", "json"]).ended;
  expect(existsSync(join(box.home, "ran"))).toBe(true);
});
