import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { Goal } from "../../../kits/goals/protocol.ts";
import { agentJourney } from "../../support/agent-journey.ts";
import { claudeCode, codex } from "../../support/agents.ts";

for (const [agent, access] of [
  [codex, "full"],
  [claudeCode, "sandbox"],
] as const)
  agentJourney(agent)(`${agent.label} meets a goal, whose check runs with the access ${access}`, async ({ box }) => {
    const outside = join(box.home, "outside.txt");
    box.write(join(box.project, "check.sh"), `touch ${outside} || true\ntest -e fixed.txt\n`);
    const [, tool = "", input = ""] = /^use (\S+) (.*)/.exec(agent.run("touch fixed.txt"))!;
    box.model.on(/The check ended with code 1/, ({ results }, reply) =>
      results.length === 0 ? reply.call(tool, JSON.parse(input)) : reply.say("I have fixed it."),
    );
    await box.tau("run", "--runtime", agent.id, "--access", access, "--until", "sh check.sh", "Make it pass");
    const [{ id }] = await box.json<[{ id: string }]>("threads");
    expect(await box.json<Goal>("goal", id)).toMatchObject({
      stage: "passed",
      changedTests: [],
      results: [{ changed: 0 }, { changed: 1 }],
    });
    expect(existsSync(outside)).toBe(access === "full");

    // The cause is found again in the agent's own transcript.
    await box.tau("quit");
    expect((await box.tau("show", id)).match(/^\[(user|Tau).*/gm)).toEqual([
      "[user]",
      "[Tau: The check failed (round 2 of 10)]",
    ]);
  });
