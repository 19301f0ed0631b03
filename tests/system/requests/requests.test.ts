import { join } from "node:path";
import { expect } from "vitest";
import { audit, STILL } from "../../support/audit.ts";
import type { TauPage } from "../../support/browser.ts";
import { openRequest, withGitHub, withGitLab } from "../../support/forge.ts";
import { journey } from "../../support/journey.ts";
import type { Sandbox } from "../../support/sandbox.ts";

function commit(box: Sandbox, file: string, message: string) {
  box.write(join(box.project, file), `the content of ${file}`);
  box.git("add", "-A");
  box.git("commit", "-q", "-m", message);
}

const dialogOf = (tau: TauPage, name: string) => tau.page.getByRole("dialog", { name, exact: true });
const rowSays = (tau: TauPage, text: string) => tau.list.locator(".request-badge", { hasText: text }).waitFor();
const regainFocus = (tau: TauPage) => tau.page.evaluate(() => dispatchEvent(new Event("focus")));

async function dismiss(tau: TauPage) {
  await tau.press("Escape");
  await tau.page.locator(".dialog").waitFor({ state: "detached" });
}

journey(
  "GitHub: a draft pull request is opened from the template, edited, followed and merged",
  async ({ box, visit }) => {
    box.write(join(box.project, ".github/PULL_REQUEST_TEMPLATE.md"), "\uFEFF## Why\r\n\r\n## Tests\r\n");
    const forge = await withGitHub(box);
    box.git("switch", "-q", "-c", "fix/#1&more");
    box.write(join(box.project, "login.ts"), "export {};\n");
    const prompt =
      "Branch: fix/#1&more\n\nCommits:\nFix the login\n\nFiles:\nA\tlogin.ts\n\nTemplate:\n## Why\n\n## Tests";
    box.model.on(prompt, (_, reply) => reply.say("Let people sign in\n\n## Why\nIt was broken.\n## Tests\nNone."));
    const thread = await box.send("Hello");
    const tau = await visit(thread, STILL);
    await tau.shows("You said: Hello");

    await tau.palette("Review the changes");
    await tau.button("Create pull request").click();
    const opening = dialogOf(tau, "Create pull request");
    await opening.getByText("1 changed file is not committed").waitFor();
    await audit(tau, "a request with uncommitted changes");
    await tau.button("Commit first…").click();
    await tau.page.getByLabel("Commit message").fill("Fix the login");
    await tau.button("Commit all").click();
    await expect.poll(() => opening.getByLabel("Title").inputValue()).toBe("Let people sign in");
    await tau.focusIn(opening.getByLabel("Title"));
    await audit(tau, "opening a request");
    const title = '--web "$(id)" @file {owner} 登录';
    await opening.getByLabel("Title").fill(title);
    await opening.getByRole("switch", { name: "Draft" }).click();
    await opening.getByLabel("into this base branch").fill("gone");
    await tau.button("Push and create").click();
    await opening.getByText("github.localhost: Validation Failed: No such branch").waitFor();
    await dismiss(tau);

    await tau.button("Create pull request").click();
    await expect.poll(() => opening.getByLabel("Description").inputValue()).toContain("It was broken.");
    await tau.button("Create").click();
    await rowSays(tau, "#1 draft");
    const body = "## Why\nIt was broken.\n## Tests\nNone.";
    expect(forge.pulls).toEqual([{ number: 1, title, body, branch: "fix/#1&more", base: "main", draft: true }]);

    await tau.page.locator(".review-foot").getByRole("button", { name: "#1 draft" }).click();
    await tau.page.getByRole("menuitem", { name: "Edit…" }).waitFor();
    expect(await tau.page.getByRole("menuitem", { name: "Merge…" }).count()).toBe(0);
    await tau.choose("Edit…");
    const editing = dialogOf(tau, "Edit #1");
    await editing.getByLabel("Title").fill("Fix the login");
    await editing.getByRole("switch", { name: "Draft" }).click();
    forge.pulls[0]!.body = "Changed on the server meanwhile.";
    await tau.button("Save").click();
    await rowSays(tau, "#1 open");
    await editing.waitFor({ state: "detached" });
    expect(forge.pulls).toMatchObject([
      { title: "Fix the login", body: "Changed on the server meanwhile.", draft: false },
    ]);

    box.git("push", "-q", "origin", "main:release");
    forge.pulls[0]!.base = "release";
    forge.check = "success";
    await box.send("Once more", thread);
    await rowSays(tau, "#1 open, checks passed");
    await tau.page.locator(".review-foot").getByRole("button", { name: "#1 open, checks passed" }).waitFor();
    await tau.page.getByText("Branch", { exact: true }).click();
    const base = tau.page.getByRole("link", { name: "origin/release" });
    expect(await base.getAttribute("href")).toBe("http://github.localhost/acme/widgets/pull/1");
    forge.check = "failed";
    await regainFocus(tau);
    await rowSays(tau, "#1 open, checks failed");

    await tau.palette("Merge pull request");
    const merging = dialogOf(tau, "Merge #1");
    await merging.getByText("build: failed").waitFor();
    await audit(tau, "merging a request");
    commit(box, "late.ts", "Add what nobody has seen");
    box.git("push", "-q");
    await tau.button("Merge").click();
    await merging.getByText("New commits were pushed.").waitFor();
    expect(forge.pulls[0]!.merged).toBeUndefined();
    await dismiss(tau);
    await tau.palette("Merge pull request");
    await tau.button("Method: Merge").click();
    await expect
      .poll(() => tau.page.getByRole("menuitemradio").allTextContents())
      .toEqual(["Merge", "Squash and merge"]);
    await tau.choose("Squash and merge");
    await tau.button("Squash and merge").click();
    await rowSays(tau, "#1 merged");
    await merging.waitFor({ state: "detached" });
    expect(forge.pulls[0]!.merged).toBe("squash");

    forge.token = "another";
    await regainFocus(tau);
    await tau.says("The server cannot be reached, or your sign-in has expired.");
    box.config({ kitSettings: { "tau.requests/servers": { "github.localhost": "github" } } });
    await box.tau("quit");
    const later = await visit(undefined, STILL);
    await rowSays(later, "#1 merged");
    await later.palette("Review the changes");
    await later.says("You are not signed in to github.localhost. Run gh auth login --hostname github.localhost.");
    await audit(later, "a missing login");
  },
);

journey(
  "GitLab: the user names the server, and a pending pipeline is followed until it ends",
  async ({ box, visit }) => {
    const forge = await withGitLab(box);
    box.git("switch", "-q", "-c", "feature");
    commit(box, "a.ts", "Add a");
    const tau = await visit(await box.send("Hello"), STILL);
    await tau.shows("You said: Hello");
    await tau.palette("Create pull request");
    await tau.says("Tau does not know which Git provider runs on code.localhost.");
    await dismiss(tau);
    expect(forge.calls).toEqual([]);

    await tau.press("ControlOrMeta+,");
    await tau.page
      .getByRole("navigation", { name: /Settings/ })
      .getByText("Workspace", { exact: true })
      .click();
    await tau.says("Not checked, because TAU_OFFLINE is set.");
    await tau.button("Check again").click();
    await tau.says("Signed in to code.localhost.");
    await tau.page.getByLabel("Host name").fill("http://Code.localhost:8080/acme");
    await tau.press("Enter");
    await tau.button("Provider of code.localhost: GitLab").waitFor();
    await audit(tau, "Settings → Pull requests");
    await tau.press("Escape");
    await tau.composer.waitFor();

    forge.check = "running";
    await openRequest(tau, "Draft: Add a");
    await rowSays(tau, "!1 draft, checks pending");
    await tau.palette("Edit pull request");
    const editing = dialogOf(tau, "Edit !1");
    await editing.getByRole("switch", { name: "Draft" }).click();
    await editing.getByLabel("Description").fill("@- and\n:branch");
    await tau.button("Save").click();
    await rowSays(tau, "!1 open, checks pending");
    expect(forge.pulls).toEqual([
      { number: 1, title: "Add a", body: "@- and\n:branch", branch: "feature", base: "main", draft: false },
    ]);

    forge.check = "success";
    await tau.list.getByText("checks passed").waitFor({ timeout: 60_000 });
    await tau.palette("Merge pull request");
    await tau.button("Squash and merge").click();
    await rowSays(tau, "!1 merged");
    await tau.page.locator(".dialog").waitFor({ state: "detached" });
    forge.token = "another";
    await tau.palette("Refresh pull request");
    await tau.says("You are not signed in to code.localhost.");
    expect(forge.pulls[0]!.merged).toBe("squash");
  },
);

journey("no request goes to a forge without a login, or beyond this computer while offline", async ({ box, visit }) => {
  const forge = await withGitHub(box);
  box.env.GH_ENTERPRISE_TOKEN = "meant-for-another-host";
  box.git("remote", "set-url", "origin", "https://github.com/acme/widgets.git");
  const tau = await visit(await box.send("Hello"));
  await tau.shows("You said: Hello");
  await tau.palette("Review the changes");
  await tau.says("Not checked, because TAU_OFFLINE is set.");
  box.git("remote", "set-url", "origin", "https://github.other.localhost/acme/widgets.git");
  await tau.button("Create pull request").click();
  await tau.says("You are not signed in to github.other.localhost.");
  expect(forge.calls).toEqual([]);
});
