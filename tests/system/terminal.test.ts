import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { inRoot } from "../../.config/paths.ts";
import { journey } from "../support/journey.ts";

journey(
  "on a terminal, `tau run` asks for trust and asks an extension's questions, and a reply cannot control the terminal",
  async ({ box }) => {
    box.write(
      join(box.project, ".pi/extensions/asks.ts"),
      `export default (pi) => pi.on("input", async (_, { ui }) => {
      const answers = [await ui.confirm("Sure?", "Quite?"), await ui.input("Name?"), await ui.editor("Edit?", "as it was")];
      return { action: "transform", text: answers.join() + "\\u001b[2J" };
    });`,
    );
    // util-linux's `script` gives the command a real pseudo-terminal.
    const { child, output, ended } = box.spawn("script", ["-qefc", '"$NODE" "$TAU" run Hello', "/dev/null"], {
      env: { NODE: process.execPath, TAU: inRoot("dist/tau.js") },
    });
    for (const [prompt, typed] of [
      ["Number, or Enter", "1"],
      ["[y/N]", "y"],
      ["Name?", "Ada"],
      ["Enter to keep it", ""],
    ]) {
      await expect.poll(() => output.stdout).toContain(prompt);
      child.stdin!.write(`${typed}\n`);
    }
    expect(await ended).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("You said: true,Ada,as it was\uFFFD[2J"),
    });
    expect(existsSync(join(box.agentDir, "trust.json"))).toBe(true);
  },
);
