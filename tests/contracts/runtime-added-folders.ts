// The part of the runtime contract about a thread's added folders.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { agentJourney } from "../support/agent-journey.ts";
import type { Agent } from "../support/agents.ts";

export function addedFolderContract(agent: Agent, test: ReturnType<typeof agentJourney>): void {
  test("is told of an added folder and edits there, and a rewind takes that back", async ({ tau, box }) => {
    const library = join(box.home, "shared library");
    box.write(join(library, "README"), "");
    box.git("init", "-q", library);
    await tau.start("Hello", { access: "full" });
    await tau.ended();

    await tau.ask("add-folder", { path: library });
    await tau.send("Which folders are there?");
    await tau.ended();
    expect(JSON.stringify(box.model.requests.findLast(({ hasTools }) => hasTools))).toContain(library);

    await tau.send(agent.write(join(library, "made.txt"), "made\n"));
    expect(await tau.ended()).toEqual({ kind: "completed" });
    expect(readFileSync(join(library, "made.txt"), "utf8")).toBe("made\n");
    expect((await box.transcript(tau.id)).join()).not.toContain("outside the thread's folders");
    await box.tau("rewind", tau.id, "--yes");
    expect(existsSync(join(library, "made.txt"))).toBe(false);

    await tau.ask("remove-folder", { path: library });
    await tau.send(agent.write(join(library, "stray.txt"), "stray\n"));
    await tau.ended({ answer: true });
    // Gemini CLI refuses to write outside its workspace.
    expect(existsSync(join(library, "stray.txt"))).toBe(agent.id !== "gemini");
    const isNamed = (await box.transcript(tau.id)).join().includes(`The agent edited ${join(library, "stray.txt")}.`);
    expect(isNamed).toBe(agent.id !== "gemini");
  });
}
