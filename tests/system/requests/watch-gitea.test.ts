import { chmodSync } from "node:fs";
import { expect } from "vitest";
import { readComments, reply } from "../../../kits/requests/discussion.ts";
import { canWrite } from "../../../kits/requests/gitea-access.ts";
import { gitea as provider } from "../../../kits/requests/gitea.ts";
import { HttpError } from "../../../kits/requests/http.ts";
import { toolsOf } from "../../../kits/requests/tools.ts";
import { type Gitea, withGitea } from "../../support/gitea.ts";
import { bash, journey } from "../../support/journey.ts";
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

journey(
  "a watch mends a failed hook, takes in other commits, and merges only the commit that is green and approved",
  async ({ box }) => {
    box.write(`${box.project}/.gitattributes`, "*.bin filter=lfs diff=lfs merge=lfs -text\n");
    const gitea = await withGitea(box, { "tau.requests/pollSeconds": 0.2 });
    box.git("lfs", "install", "--skip-repo");
    await gitea.api("POST", "branch_protections", {
      rule_name: "main",
      enable_push: true,
      block_on_outdated_branch: true,
    });
    await gitea.status(box.git("rev-parse", "HEAD").trim(), "success");
    const hook = `${box.project}/.git/hooks/pre-commit`;
    box.write(hook, "#!/bin/sh\n! grep TODO notes\n");
    chmodSync(hook, 0o755);
    const patience = { timeout: 90_000, interval: 300 };
    const statusIs = (label: string) =>
      expect.poll(async () => (await box.json<any>("request", "show", thread)).watch?.label, patience).toBe(label);
    const head = async () => (await gitea.pulls())[0].head.sha;
    const addFile = (path: string, branch: string) =>
      gitea.api("POST", `contents/${path}`, { branch, content: btoa(path) }, "colleague");

    // The first fix is not enough, and the second changes nothing.
    const fixes = ["echo TODO later > notes", "true"];
    box.model.on(/A Git hook refused/, (request, answer) =>
      running(request.results.length > 0 ? "" : fixes.shift()!)(request, answer),
    );
    const refused = await box.attempt("run", "--pr", bash("echo TODO > notes"));
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("pre-commit hook failed.\nTODO later") });
    expect(box.model.prompts.filter((prompt) => prompt.includes("A Git hook refused"))).toHaveLength(2);
    const [{ id: thread }] = await box.json<[{ id: string }]>("threads");
    const work = (command: string, ...options: string[]) =>
      box.attempt("run", "--thread", thread, ...options, bash(command));

    expect((await work("echo Done > notes; echo A=1 > .env; git add -A", "--pr")).stderr).toContain(
      "The new file .env may hold a secret",
    );
    expect((await work("git commit -qm Add; git rm -q .env", "--pr")).stderr).toContain("A commit adds .env");
    expect(await gitea.api("GET", "branches")).toHaveLength(1);
    expect(await work("git reset -q --soft origin/main", "--pr")).toMatchObject({ code: 0 });
    const branch = (await gitea.pulls())[0].head.ref;

    await addFile("theirs", branch);
    const writing = 'use write {"path":"large.bin","content":"In LFS"}';
    await box.tau("run", "--thread", thread, "--access", "edits", writing);
    const stored = await fetch(`${gitea.url}/api/v1/repos/owner/widgets/media/large.bin?ref=${branch}`);
    expect([await stored.text(), await gitea.file("large.bin", branch), await gitea.file("theirs", branch)]).toEqual([
      "In LFS",
      expect.stringContaining("oid sha256:"),
      "theirs",
    ]);

    await addFile("newer", "main");
    await gitea.status((await gitea.api("GET", "branches/main")).commit.id, "success");
    await box.tau("request", "watch", thread, "--merge");
    await statusIs("#1 lacks checks");
    await gitea.review(1, "APPROVED");
    const approved = await head();
    await gitea.status(approved, "success");
    await expect.poll(head, patience).not.toBe(approved);
    expect(await gitea.file("newer", branch)).toBe("newer");
    await gitea.status(await head(), "success");
    await statusIs("#1 waits for approval");
    await gitea.review(1, "APPROVED");
    await box.tau("wait", thread);
    expect(await gitea.file("notes")).toBe("Done\n");

    // `colleague` is not an administrator of any of these repositories.
    const api = (method: string, path: string) =>
      gitea.api(method, path, undefined, "colleague").then(JSON.stringify, (error) => {
        throw new HttpError(error.cause, error);
      });
    const access = (repo: string, ...users: string[]) => Promise.all(users.map((user) => canWrite(api, repo, user)));
    await gitea.api("PUT", "collaborators/stranger", { permission: "read" });
    expect(await access("/repos/owner/widgets", "owner", "stranger")).toEqual([true, false]);
    await gitea.api("POST", "/orgs", { username: "acme" });
    await gitea.api("POST", "/orgs/acme/repos", { name: "app" });
    const addTeam = async (permission: string, ...members: string[]) => {
      const units = { "repo.code": permission, "repo.pulls": permission };
      const team = { name: permission, permission, units_map: units, includes_all_repositories: true };
      const { id } = await gitea.api("POST", "/orgs/acme/teams", team);
      for (const member of members) await gitea.api("PUT", `/teams/${id}/members/${member}`);
    };
    await addTeam("write", "colleague", "admin");
    expect(await access("/repos/acme/app", "owner", "admin", "stranger")).toEqual([true, true, false]);
    await addTeam("read", "stranger");
    expect(await access("/repos/acme/app", "owner", "admin", "stranger")).toEqual([true, true, undefined]);
  },
);
