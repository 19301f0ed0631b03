import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { agentJourney } from "../../support/agent-journey.ts";
import { claudeCode, codex, gemini } from "../../support/agents.ts";
import type { Sandbox } from "../../support/sandbox.ts";

/** Each line of the real program comes after text, a torn line, and events that Tau does not know. */
const NOISE = [
  "Update available!",
  '{"method":"item/sta',
  "null",
  '{"jsonrpc":"2.0","method":"novel/thing","params":{}}',
  '{"method":"item/started","params":{"item":{"type":"novel","id":"n"}}}',
  '{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"novel"}}}',
  '{"type":"novel"}',
  '{"type":"system","subtype":"novel"}',
  '{"type":"assistant"}',
];

function program(box: Sandbox, script: string): string {
  const path = join(box.home, "program");
  box.write(path, `#!/bin/sh\n${script}\n`);
  chmodSync(path, 0o755);
  return path;
}

for (const agent of [codex, claudeCode, gemini]) {
  const test = agentJourney(agent);
  const variable = `TAU_${agent.id.toUpperCase().replace("-", "_")}_COMMAND`;

  test(`stray text and unknown events from ${agent.label} do not break its turn`, async ({ box }) => {
    box.write(join(box.home, "noise"), `${NOISE.join("\n")}\n`);
    const each = `while IFS= read -r line; do cat ~/noise; printf '%s\\n' "$line"; done`;
    box.env[variable] = program(box, `"${box.env[variable]}" "$@" | ${each}`);
    expect(await box.tau("run", "--runtime", agent.id, "Hello \u2028 there")).toBe("You said: Hello \u2028 there");
  });

  test(`a missing, old or broken ${agent.label} is reported with its remedy, and the prompt runs once it is fixed`, async ({
    box,
  }) => {
    const real = box.env[variable];
    box.env[variable] = join(box.home, "program");
    const { stdout } = await box.attempt("run", "--detach", "--runtime", agent.id, "Hello");
    const thread = stdout.trim();
    await expect.poll(() => box.status(thread)).toBe("failed");
    const complaint = async (): Promise<string> => (await box.attempt("run", "--runtime", agent.id, "Hello")).stderr;
    expect(await complaint()).toMatch(new RegExp(`there is no program .*${variable}`));
    program(box, '[ "$1" = --version ] && echo "0.0.7" || exit 2');
    expect(await complaint()).toMatch(/0\.0\.7 is too old: Tau needs .* Update it/);
    program(box, "echo 'libfoo is missing' >&2; exit 127");
    expect(await complaint()).toContain("ended with code 127: libfoo is missing");
    expect((await box.attempt("doctor")).stdout).toContain("libfoo is missing");

    program(box, `exec "${real}" "$@"`);
    expect(await box.json("runtimes")).toContainEqual(expect.objectContaining({ id: agent.id, state: "ready" }));
    await box.tau("resume", thread);
    await expect.poll(() => box.transcript(thread)).toEqual(["user: Hello", "assistant: You said: Hello"]);
  });
}

agentJourney(codex)(
  "a thread is read and found in safe mode and with its kit off, and says why it does not run",
  async ({ box }) => {
    await box.tau("run", "--runtime", "codex", "Remember the word nougat");
    const [{ id }] = await box.json<[{ id: string }]>("threads");
    expect((await box.attempt("run", "--thread", id, "/compact x")).code).toBe(0);
    await box.tau("kit", "off", "tau.codex");
    expect((await box.attempt("run", "--thread", id, "Again")).stderr).toContain("Turn its extension on");
    expect((await box.attempt("run", "--runtime", "codex", "New")).stderr).toContain(
      "There is no runtime codex. Choose one of: pi, claude-code,",
    );
    await box.tau("quit");
    await box.host("--safe");
    await box.tau("rename", id, "Sweets");
    for (const word of ["nougat", "Sweets"])
      expect(await box.json("search", word)).toContainEqual(expect.objectContaining({ threadId: id }));
    expect((await box.attempt("run", "--thread", id, "Again")).stderr).toContain("Safe mode runs only Pi.");
    await box.tau("delete", id);
    expect(await box.json("search", "nougat")).toEqual([]);
    await box.tau("trash", "restore", id);
    expect(await box.json("search", "nougat")).toHaveLength(2);
  },
);

agentJourney(codex)(
  "TAU_RUNTIME_ADAPTER names the default runtime, and a wrong name stops the start",
  async ({ box }) => {
    box.env.TAU_RUNTIME_ADAPTER = "codecs";
    expect(await box.attempt("run", "Hello")).toMatchObject({
      stderr: expect.stringContaining("TAU_RUNTIME_ADAPTER names codecs, which is not one of pi,"),
    });
    box.env.TAU_RUNTIME_ADAPTER = "codex";
    await box.tau("run", "Hello");
    expect(await box.json("threads")).toMatchObject([{ runtime: "codex" }]);

    await box.tau("quit");
    box.config({ threads: { defaultRuntime: "Codex" }, runtimes: { work: { like: "codecs" } } });
    expect((await box.attempt("run", "Hello")).stderr).toContain("There is no runtime Codex. Choose one of: pi,");
    expect((await box.attempt("doctor")).stdout).toMatch(
      /default runtime "Codex" is not one of.*"work" in runtimes was ignored/s,
    );
  },
);
