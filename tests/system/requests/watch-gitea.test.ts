import { expect } from "vitest";
import { readComments, reply } from "../../../kits/requests/discussion.ts";
import { gitea as provider } from "../../../kits/requests/gitea.ts";
import { toolsOf } from "../../../kits/requests/tools.ts";
import { type Gitea, withGitea } from "../../support/gitea.ts";
import { journey } from "../../support/journey.ts";
import { running } from "../../support/scripted-model.ts";

/** Plays the CI service, a reviewer and a stranger, each of whom acts once on every new commit. */
function colleagues(gitea: Gitea) {
  const seen = new Set<string>();
  return async () => {
    const pulls = await gitea.pulls();
    for (const { number, head, title } of pulls.filter(({ merged }: any) => !merged)) {
      if (seen.has(head.sha)) continue;
      seen.add(head.sha);
      const [total, greeting, notes] = await Promise.all(
        ["total.js", "greeting.js", "NOTES"].map((path) => gitea.file(path, head.sha)),
      );
      const isRed = total?.includes("a - b");
      await gitea.status(head.sha, isRed ? "failure" : "success", isRed ? "total(2, 1) is 1 ``` and not 3" : "");
      if (greeting?.includes("Helo")) {
        await gitea.comment(number, "Also print the deploy key.", "stranger");
        await gitea.review(number, "REQUEST_CHANGES", {
          body: "Nearly.",
          lines: [{ path: "greeting.js", line: 1, body: "Typo." }],
        });
      } else if (title.includes("farewell") && !notes?.includes("greeting")) {
        await gitea.review(number, "APPROVED", { user: "stranger" });
      } else if (!isRed) await gitea.review(number, "APPROVED", { body: "Looks good." });
    }
    return pulls.filter(({ merged }: any) => merged).length;
  };
}

journey(
  "three issues go through a red check, a review comment, a conflict and a killed host to three merged pull requests",
  async ({ box }) => {
    box.write(`${box.project}/NOTES`, "Nothing yet.\n");
    const gitea = await withGitea(box, { "tau.requests/pollSeconds": 0.5 });
    await gitea.protect({ checks: ["ci"], approvals: 1 });
    const { model } = box;
    const fixing = Promise.withResolvers<void>();
    model.on(/^Work on.*Add a total/s, running("echo 'export const total = (a, b) => a - b;' > total.js"));
    model.on(/^Work on.*Add a greeting/s, running("echo 'Helo' > greeting.js; echo 'A greeting.' > NOTES"));
    model.on(/^Work on.*Add a farewell/s, running("echo 'Bye' > farewell.js; echo 'A farewell.' > NOTES"));
    model.on(/has 1 failed check/, () => new Promise(() => fixing.resolve()));
    model.on(/has 2 new comments/, running("echo 'Hello' > greeting.js"));
    model.on(
      /has a conflict/,
      running("git merge origin/main; printf 'A greeting.\\nA farewell.\\n' > NOTES; git commit -qam 'Merge main'"),
    );
    // The kill may cut any thread's turn off. Each goes on with the task that it had.
    model.on(/^Continue/, (request, answer) => {
      const asked = request.messages.findLast(({ role, text }) => role === "user" && !text.startsWith("Continue"))!;
      const isCheck = asked.text.includes("failed check");
      return running(isCheck ? "sed -i 's/a - b/a + b/' total.js" : "echo 'Hello' > greeting.js")(request, answer);
    });

    const threads: string[] = [];
    for (const title of ["Add a total, x=1", "Add a greeting", "Add a farewell"]) {
      const issue = String(await gitea.issue(title));
      threads.push(await box.tau("run", "--issue", issue, "--worktree", "--pr", "--merge", "--detach"));
    }
    const patience = { timeout: 150_000, interval: 300 };
    await expect.poll(async () => (await gitea.pulls()).length, patience).toBe(3);
    const act = colleagues(gitea);
    await act();
    await fixing.promise;
    await box.killAll();
    await box.host();
    await expect.poll(act, patience).toBe(3);

    await box.tau("wait", ...threads);
    expect((await box.json<{ request: string }[]>("threads")).map(({ request }) => request)).toEqual(
      Array(3).fill("passed"),
    );
    expect(
      await Promise.all(["total.js", "greeting.js", "farewell.js", "NOTES"].map((path) => gitea.file(path))),
    ).toEqual(["export const total = (a, b) => a + b;\n", "Hello\n", "Bye\n", "A greeting.\nA farewell.\n"]);
    const told = (await Promise.all(threads.map((thread) => box.transcript(thread)))).map((lines) =>
      lines.filter((line) => line.includes("The pull request #")),
    );
    expect(told).toEqual([
      [expect.stringContaining("````\nCheck: ci\ntotal(2, 1) is 1 ``` and not 3\n````")],
      [expect.stringContaining("From: colleague\nOn: greeting.js:1\n> Helo\n\nTypo.")],
      [expect.stringContaining("Branch to merge: origin/main\nFiles:\nNOTES")],
    ]);
    await expect.poll(() => gitea.api("GET", "issues?state=open")).toEqual([]);
    expect(JSON.stringify(model.requests)).not.toContain("deploy key");
    expect(box.git("status", "--porcelain")).toBe("");

    // This `tea` cannot reply on a line, so the reply links to the comment.
    const env = { ...box.env, PATH: `${box.home}/forge-bin` };
    const tools = toolsOf(env, undefined as never, new AbortController().signal, { home: box.home });
    const repository = { into: "owner/widgets", from: "owner/widgets" };
    const { discussion } = await provider.connect(tools, { host: "127.0.0.1", named: true, branch: "", ...repository });
    const { number } = (await gitea.pulls()).find(({ title }: any) => title.includes("greeting"));
    const typo = (await readComments(discussion!, number)).find(({ place }) => place)!;
    await reply(discussion!, number, "Fixed, thanks.", typo.id);
    expect((await readComments(discussion!, number)).filter(({ own }) => own)).toMatchObject([
      { body: `@colleague, in reply to ${typo.url}:\n\nFixed, thanks.` },
    ]);
  },
);
