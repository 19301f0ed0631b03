import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { audit, STILL } from "../../support/audit.ts";
import { journey } from "../../support/journey.ts";
import type { Sandbox } from "../../support/sandbox.ts";

/** Has the model make these calls one after another, and then repeat their results. */
function script(box: Sandbox, prompt: string | RegExp, ...calls: [string, object][]): void {
  box.model.on(prompt, ({ results, hasTools }, reply) => {
    const next = calls[results.length];
    if (!hasTools) reply.say("Tidy the parser");
    else if (next) reply.call(...next);
    else reply.say(results.join("\n") || "Nothing to do.");
  });
}
/** A headless browser has no system to show notifications, and never loses the keyboard. */
const LOOKING_AWAY = `
  window.notices = [];
  window.Notification = class extends EventTarget {
    static permission = "granted";
    constructor(_, { body }) { super(); notices.push(body); }
    close() {}
  };
  document.hasFocus = () => false;
  dispatchEvent(new Event("blur"));`;

const task = (text: string) => new RegExp(`The task:\\n${text}$`);

journey(
  "the page handles a tree of agents: a grandchild's approval, the panel, the rail, a restart, Stop and Take over",
  async ({ box, visit }) => {
    box.config({ "threads.maxRunning": 4 });
    box.write(
      join(box.home, ".tau/agents/reviewer.md"),
      "---\ndescription: Reads a change for faults\nmodel: scripted/second\n---\nBe strict.",
    );
    box.write(join(box.project, ".tau/agents/local.md"), "Be brief.");
    script(
      box,
      "Tidy the parser",
      ["agent_spawn", { name: "lead", task: "Split the work", access: "ask" }],
      ["agent_spawn", { name: "critic", task: "Review the lexer", definition: "reviewer" }],
      ["agent_spawn", { name: "slow", task: "Read everything" }],
    );
    script(box, task("Split the work"), ["agent_spawn", { name: "writer", task: "Write the file", access: "full" }]);
    script(box, task("Write the file"), ["bash", { command: "touch made" }]);
    for (const endless of [task("Review the lexer"), task("Read everything"), /^Continue the interrupted/])
      box.model.on(endless, (_, reply) => (reply.say("Still reading. "), new Promise(() => {})));
    box.model.on(/^Your sub-agents report/, ({ prompt }, reply) =>
      reply.say(`Heard from ${/agent="(\w+)/.exec(prompt)![1]}.`),
    );

    const tau = await visit(undefined, STILL);
    const { page } = tau;
    const panel = page.getByRole("region", { name: "Agent tree" });
    const row = (name: string, status: string) => panel.getByRole("button", { name: new RegExp(`^${name} ${status}`) });
    await tau.palette("Show the sub-agents");
    await tau.says("No sub-agents yet");
    await tau.says("Reads a change for faults");
    await tau.says("local.md was ignored: the project is not trusted.");
    await audit(tau, "the empty panel");

    await page.evaluate(LOOKING_AWAY);
    await tau.say("Tidy the parser");
    const approval = page.getByRole("region", { name: "Approval" });
    await approval.getByText("by lead › writer").waitFor({ timeout: 90_000 });
    await expect.poll(() => page.evaluate("notices")).toContain("lead › writer needs you: Run this command?");
    await row("writer", "Needs you").waitFor();
    await row("lead", "Waiting for sub-agents").waitFor();
    await row("critic", "Working").getByText("Pi · second").waitFor();
    await tau.list.getByText("3 agents work").waitFor();
    expect(await tau.list.getByRole("link").count()).toBe(1);
    await tau.button("Stop all").waitFor();
    await audit(tau, "a working tree");
    await tau.button("Allow once").click();
    await tau.shows("Heard from lead.");
    await tau.log.getByRole("heading", { name: "lead is done" }).waitFor();
    expect(existsSync(join(box.project, "made"))).toBe(true);
    await row("lead", "Done")
      .getByText(/^\$0\.\d+/)
      .waitFor();
    await expect
      .poll(() => box.model.prompts)
      .toContainEqual(expect.stringContaining("Be strict.\n\nThe task:\nReview the lexer"));
    await expect.poll(() => box.model.prompts).toContainEqual(expect.stringContaining("Read everything"));
    await tau.button("Stop all").waitFor();

    await box.tau("quit");
    await box.tau("threads");
    await tau.button("2 agents interrupted").waitFor();
    await tau.button("Resume all").click();
    await row("slow", "Working").waitFor();
    await tau.button("Stop slow").click();
    await tau.shows("Heard from slow.");
    await row("slow", "Stopped").getByText("The user stopped it.").waitFor();
    await tau.button("Stop all").click();
    await row("critic", "Stopped").waitFor();
    await tau.list.getByText(/agents? work/).waitFor({ state: "detached" });

    await row("writer", "Done").click();
    await tau.button("Switch to this thread").waitFor();
    await tau.button("Switch to this thread").click();
    await page.getByRole("heading", { name: "writer" }).waitFor();
    await tau.say("Thank you");
    await tau.shows("You said: Thank you");
    expect(await tau.list.getByRole("link").count()).toBe(1);

    await tau.button("Back to the parent thread").click();
    await tau.shows("Heard from writer.");
    await tau.button("Back to the parent thread").click();
    await tau.shows("Heard from slow.");
    await audit(tau, "a tree that has ended");
    // Nobody was woken by Stop all, nor by what the user said to an agent.
    expect(box.model.prompts.filter((prompt) => /<report agent="(critic|writer)"/.test(prompt)).length).toBe(1);

    await tau.palette("Agents at once");
    await page.getByLabel("Depth", { exact: true }).and(page.getByRole("textbox")).fill("1");
    await tau.press("Enter");
    await expect
      .poll(() => readFileSync(join(box.home, ".tau/config.json"), "utf8"))
      .toMatch(/"tau.agents\/maxDepth": ?1/);
    await audit(tau, "Settings → Sub-agents");

    // The thread and its agent "lead" are parents, so each has a mailbox.
    await tau.palette("Inspect this thread");
    await expect.poll(() => page.getByRole("treeitem", { name: /^mailbox/ }).count()).toBe(2);
  },
);

journey(
  "with one run slot, a sub-agent gets a worktree, a second task and a priority, and each limit is enforced",
  async ({ box }) => {
    const settings = {
      "tau.agents/maxDepth": 1,
      "tau.agents/maxAgents": 1,
      "tau.agents/maxCost": 0.1,
      "tau.agents/priority": "background",
    };
    box.config({ "threads.maxRunning": 1, kitSettings: settings });
    box.git("init", "-q");
    box.git("commit", "-q", "--allow-empty", "-m", "First");
    script(
      box,
      task("Build"),
      ["bash", { command: "touch built; sh -c ionice" }],
      ["agent_spawn", { name: "deep", task: "No" }],
    );
    box.model.on(/\nSpend$/, (_, reply) => {
      reply.promptTokens = 20_000;
      reply.call("bash", { command: "sleep 600" });
    });
    script(
      box,
      "Go",
      ["agent_spawn", { name: "maker", task: "Build", worktree: true }],
      ["agent_spawn", { name: "extra", task: "No" }],
      ["agent_wait", {}],
      ["agent_message", { name: "maker", text: "Spend" }],
      ["agent_wait", { names: ["maker"] }],
      ["agent_spawn", { name: "late", task: "No" }],
      ["agent_stop", { name: "nobody" }],
      ["agent_list", {}],
    );
    await box.tau("run", "Go");
    const { results } = box.model.requests.findLast(({ prompt, hasTools }) => prompt === "Go" && hasTools)!;
    expect(results).toEqual([
      expect.stringMatching(/^Started "maker" on pi. It works in \S+maker,/),
      expect.stringContaining("At most 1 sub-agents"),
      expect.stringMatching(/status="done">\nidle\s+Sub-agents go at most 1 deep.*Its work is in the worktree/s),
      expect.stringContaining("has the message"),
      expect.stringMatching(/^<report agent="maker" status="stopped">\n.*cost limit of \$0\.1\./),
      expect.stringContaining("cost limit of $0.1."),
      'You have no sub-agent "nobody". You have: maker.',
      expect.stringMatching(/maker: stopped, pi scripted\/first, \$0\.2\d.*Definitions: none\n\nRuntimes: pi$/s),
    ]);
    const worktree = /works in (\S+),/.exec(results[0]!)![1]!;
    expect([worktree, box.project].map((folder) => existsSync(join(folder, "built")))).toEqual([true, false]);
    await expect.poll(() => box.processes("sleep 600")).toEqual([]);
  },
);

journey(
  "sub-agents use a trusted project's definition, and follow a parent whose access is lowered or that is deleted",
  async ({ box, visit }) => {
    box.write(join(box.agentDir, "trust.json"), { [box.project]: true });
    box.write(join(box.home, ".tau/agents/scout.md"), "The user's words.");
    box.write(
      join(box.project, ".tau/agents/scout.md"),
      "\uFEFF---\r\npriority: normal\r\n---\r\nThe project's words.\r\n",
    );
    const lowered = Promise.withResolvers<void>();
    box.model.on(/The project's words.\n\nThe task:\nWrite$/, async ({ results }, reply) => {
      await lowered.promise;
      if (results.length > 0) reply.say(results[0]!);
      else reply.call("bash", { command: "touch made" });
    });
    script(box, "Delegate", ["agent_spawn", { name: "scout", task: "Write", definition: "scout" }]);
    script(box, "Only read", ["agent_spawn", { name: "other", task: "Write", worktree: true }]);
    const parent = await box.send("Delegate");
    await expect.poll(() => box.model.prompts).toContainEqual(expect.stringContaining("The project's words."));
    expect(await box.tau("run", "--thread", parent, "--access", "read-only", "Only read")).toContain(
      "cannot make a worktree",
    );
    lowered.resolve();
    const tau = await visit(parent);
    await tau.shows(/^This thread is read-only, so bash was not run/);
    await tau.shows(/You said: Your sub-agents report/);
    await tau.settled();
    expect(existsSync(join(box.project, "made"))).toBe(false);

    await box.tau("delete", parent);
    await box.tau("trash", "purge", parent);
    await expect.poll(() => box.json("trash")).toMatchObject([{ title: "scout" }]);
  },
);
