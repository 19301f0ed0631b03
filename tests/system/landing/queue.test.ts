// The landing queue on the real host core and real Git. A stand-in for the Triggers kit plays the agent.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { landings } from "../../../kits/landing/protocol.ts";
import { limits as usageLimits } from "../../../kits/limits/protocol.ts";
import { requests } from "../../../kits/requests/protocol.ts";
import { type Trigger, triggers } from "../../../kits/triggers/protocol.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { serve } from "../../../transports/served.ts";
import { JobHost } from "../../simulation/job-host.ts";
import { landingsOf, landingsOver } from "../../simulation/landings.ts";

const commit = (change: string) => `${change}; git add -A; git commit -qm Change`;

function project(agent: (trigger: Trigger, cwd: string) => unknown = () => {}) {
  const host = new JobHost();
  host.sh(commit("seq 30 | tee a b; printf '%s\\n' node_modules .venv dist .env > .gitignore"));
  const fired: Trigger[] = [];
  host.standIns["tau.triggers"] = serve(triggers.protocol, {
    fire: (trigger) => (fired.push(trigger), agent(trigger, host.table.get(trigger.thread)!.cwd), trigger.id),
  });
  host.standIns["tau.limits"] = serve(usageLimits.protocol, { "cost-of-successors": () => 0 } as never);
  const thread = async (id: string, work: string, more = {}) => {
    const cwd = await host.worktree(id, more);
    host.sh(work, cwd);
    host.addThread(cwd, id);
    return cwd;
  };
  /** Gives how each landing ended, once no scratch worktree is left. */
  const ends = async (queued: Promise<string | string[]>) => {
    const ids = [await queued].flat();
    const all = await landingsOver(host);
    expect(host.sh("git worktree list; git branch; ls -a .git ../.tau/worktrees/*/")).not.toMatch(
      /landing-|tau-scratch/,
    );
    expect(host.logged).toEqual([]);
    return ids
      .map((id) => all.find((found) => found.id === id)!)
      .map(({ stage, problem }) => (problem ? `${problem.reason}: ${problem.text}` : stage));
  };
  const land = (threads: string[], check?: string) => ends(host.ask(landings, "land", { threads, check }));
  const undo = async (id: string, skipsCheck?: boolean) => {
    const found = (await landingsOf(host)).findLast((one) => one.thread === id && !one.undoes)!;
    return ends(host.ask(landings, "undo", { id: found.id, skipsCheck }));
  };
  return { host, sh: host.sh, fired, thread, ends, land, undo };
}

test("a conflict and a failed check go back to their threads while the others land, and the user's files stay", async () => {
  const { host, sh, fired, thread, land } = project(({ thread: id, cause }, cwd) => {
    // The first attempt commits Git's markers.
    if (id === "clash" && cause.includes("round 1")) sh("git merge main || git commit -qam Resolve", cwd);
    else if (id === "clash") sh("seq 30 | sed s/^1$/both/ > a", cwd);
    else if (id === "green") sh("test -e red; mv green teal", cwd);
  });
  await thread("red", commit("touch red; sed -i s/^1$/red/ a"));
  await thread("clash", commit("sed -i s/^1$/clash/ a"));
  await thread("green", "touch green");
  await thread("stubborn", commit("touch broken"));
  await thread("blue", "git mv b c; echo more >> c; touch blue");
  sh("echo staged > staged; git add staged; echo mine >> .gitignore; touch broken-by-user");
  const check = "! test -e red -a -e green || exit 1; ! ls | grep -E 'broken|staged'";
  expect(await land(["red", "clash", "green", "stubborn", "blue"], check)).toEqual([
    "landed",
    "landed",
    "landed",
    "check: The check fails on the merge with main.",
    "landed",
  ]);
  expect(sh("git ls-tree --name-only main | xargs; head -1 a; tail -1 c; git status --porcelain")).toBe(
    ".gitignore a blue c red teal\nboth\nmore\n M .gitignore\nA  staged\n?? broken-by-user\n",
  );
  for (const held of sh("git rev-list --first-parent main").trim().split("\n"))
    expect(sh(`git ls-tree --name-only ${held}; git show ${held}:a`)).not.toMatch(/green|broken|<<<</);
  expect(fired.map(({ thread: id }) => id).toSorted()).toEqual([
    "clash",
    "clash",
    "green",
    "stubborn",
    "stubborn",
    "stubborn",
  ]);
  expect(fired.find(({ thread: id }) => id === "stubborn")!.content.text).toContain("```\nbroken\nThe check ended");
  expect(host.table.get("stubborn")!.statuses).toMatchObject({ landing: { state: "failed", reason: "check" } });
});

test("a base that moves during the check is merged and checked again, whether or not it is checked out", async () => {
  const { host, sh, thread, land } = project();
  for (const base of ["main", "release"]) {
    if (base === "release") sh("git branch release");
    await thread(base, commit(`touch on-${base}`), { base });
    const move = `git switch -q ${base}; ${commit(`touch late-${base}`)}; git switch -q main`;
    const check = `ls | grep -c late-${base} >> ~/${base} || (cd ${host.root}; ${move})`;
    expect(await land([base], check)).toEqual(["landed"]);
    expect(sh(`cat ~/${base}; git ls-tree --name-only ${base} | grep ${base}`)).toBe(
      `0\n1\nlate-${base}\non-${base}\n`,
    );
  }
});

test("what is in the way leaves a landing out with its cause, or makes it wait, and changes nothing", async () => {
  const { host, sh, thread, land, ends } = project();
  await thread("edit", commit("sed -i s/^1$/agent/ a"));
  await thread("secret", "echo key > server.pem");
  await thread("empty", "true");
  sh("sed -i s/^30$/mine/ a");
  const before = [host.listing(), sh("git rev-parse main")];
  expect(await land(["edit", "secret", "empty"], "true")).toEqual([
    expect.stringMatching(/^conflict: It changes 1 file with uncommitted changes/),
    expect.stringMatching(/^failed: The new file server.pem may hold a secret/),
    "landed",
  ]);
  expect([host.listing(), sh("git rev-parse main")]).toEqual(before);
  await expect(land(["edit", host.addThread()])).rejects.toThrow("does not work in a worktree");

  sh("git checkout -q a; git bisect start");
  const clicks = [1, 2].map(() => host.ask(landings, "land", { threads: ["edit"], check: "true" }));
  expect(new Set((await Promise.all(clicks)).flat()).size).toBe(1);
  await expect.poll(async () => (await landingsOf(host)).at(-1)?.stage).toBe("blocked");
  sh("git bisect reset");
  expect(await ends(clicks[0]!)).toEqual(["landed"]);
});

test("the check has the project's dependencies but no old build, or else its set-up, and a cancel ends it", async () => {
  const { host, sh, thread, land, ends } = project();
  const installed =
    "mkdir -p node_modules dist .venv/bin; ln -s ../lib node_modules/lib; touch dist/old .env .venv/pyvenv.cfg; echo $PWD > .venv/bin/tool";
  await thread("copied", commit(`mkdir lib; touch lib/own; ${installed}`));
  sh(commit("mkdir lib; touch lib/new"));
  const check = "test -e node_modules/lib/new; test -e .env; test ! -e dist; test $(cat .venv/bin/tool) = $PWD";
  expect(await land(["copied"], check)).toEqual(["landed"]);

  await thread("linked", commit(`touch linked; ln -s ${host.root}/node_modules node_modules`));
  sh("mkdir node_modules; ln -s ../lib node_modules/lib; touch lib/mine");
  expect(await land(["linked"], "test -e node_modules/lib/new; test ! -e node_modules/lib/mine")).toEqual(["landed"]);

  await thread("set-up", commit("touch one"));
  await thread("unready", commit("touch unready"));
  await thread("slow", commit("touch slow"));
  host.kitSettings = {
    "tau.workspace/setup": "test ! -e unready; mkdir dist",
    "tau.workspace/teardown": "echo down >> ~/torn",
    "tau.goals/check": "test -e dist; test ! -e slow || { touch ~/started; sleep 600; }",
  };
  expect(await land(["set-up", "unready"])).toEqual(["landed", expect.stringMatching(/^check: The set-up fails/)]);
  const queued = host.ask(landings, "land", { threads: ["slow"] });
  await expect.poll(() => existsSync(join(host.home, "started"))).toBe(true);
  await host.tell({ type: "stop-asked", thread: "slow" });
  expect(await ends(queued)).toEqual(["cancelled"]);
  expect(sh("ls | xargs; cat ~/torn")).toBe("a b lib linked node_modules one\ndown\ndown\ndown\n");
});

test("a landing is undone after later ones unless they need it, and can then land again", async () => {
  const { sh, thread, land, undo } = project();
  const check = "test ! -e user -o -e library";
  await thread("first", commit("touch first; sed -i s/^1$/first/ a"));
  await thread("library", commit("touch library"));
  await thread("user", commit("touch user"));
  await land(["first", "library", "user"], check);
  sh("echo mine >> b");
  expect([await undo("first"), await undo("library")].flat()).toEqual([
    "landed",
    "check: The check fails on main without this landing.",
  ]);
  await expect(undo("first")).rejects.toThrow("has been undone already");
  expect(await undo("library", true)).toEqual(["landed"]);
  expect(sh("ls | xargs; head -1 a; git status --porcelain")).toBe("a b user\n1\n M b\n");
  expect(await land(["library", "first"], check)).toEqual(["landed", "landed"]);
  expect(sh("ls | xargs; head -1 a")).toBe("a b first library user\nfirst\n");
  sh("sed -i s/^first$/later/ a; git commit -qm Later a");
  expect(await undo("first")).toEqual([expect.stringMatching(/^conflict: Later commits/)]);
});

test("a thread's repositories land together or not at all, and are undone together", async () => {
  const { host, sh, thread, land, undo } = project(({ content }) =>
    expect(content.text).toContain(`Do this in ${added}.`),
  );
  const library = host.repository("library", commit("touch old"));
  await thread("both", "touch app");
  const added = await host.worktree("added", { cwd: library });
  host.table.setAddedFolders("both", [added]);
  sh("touch bad", added);
  const files = () => sh(`ls . ${library} | grep -E '^(app|bad|good)$' || true`);
  expect([await land(["both"], "test ! -e bad"), files()]).toEqual([[expect.stringMatching(/^check/)], ""]);
  // Without a check, it gets the one that it has failed.
  expect([await land(["both"]), files()]).toEqual([[expect.stringMatching(/^check/)], ""]);
  sh("mv bad good", added);
  expect([await land(["both"], "test ! -e bad"), files()]).toEqual([["landed"], "app\ngood\n"]);
  expect([await undo("both"), files()]).toEqual([["landed"], ""]);
});

test("while the forge cannot be asked, a thread lands locally only on a base that is not known or likely to be protected", async () => {
  const { host, sh, thread, land } = project();
  sh("git clone -q --bare . ~/forge; git remote add origin ~/forge; git fetch -q; git branch -qu origin/main");
  const down = () => Promise.reject(new Refusal("failed", "The server is down."));
  const [signedOut, open, guarded] = [undefined, false, true].map((answer) => async () => answer);
  const refused = expect.stringMatching(/^failed: main may be protected/);
  await thread("one", "true");
  for (const [at, [answer, end]] of [
    [down, refused],
    [signedOut, "landed"],
    [open, "landed"],
    [down, "landed"],
    [guarded, "landed"],
    [down, refused],
    [signedOut, refused],
  ].entries()) {
    host.standIns["tau.requests"] = serve(requests.protocol, { "is-protected": answer });
    expect(await land(["one"], "true"), `answer ${at}`).toEqual([end]);
  }
});
