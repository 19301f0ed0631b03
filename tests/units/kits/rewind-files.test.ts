// What the Rewind kit does to files, from its preview to the end of its job.
import { expect, test } from "vitest";
import { rewinding } from "../../../kits/rewind/protocol.ts";
import { JobHost } from "../../simulation/job-host.ts";

const COMMIT = "git add -A; git commit -qm Work";

function project(setUp: string) {
  const host = new JobHost();
  host.sh(setUp);
  const thread = host.addThread();
  let turns = 0;
  const preview = () => host.ask(rewinding, "preview", { thread, turns });
  return {
    sh: host.sh,
    listing: host.listing,
    preview,
    turn: (script: string) => (turns++, host.turn(thread, host.bash(script))),
    effects: async () => Object.fromEntries((await preview()).files.map(({ path, effect }) => [path, effect])),
    /** Rewinds every turn, and every file except those to keep. */
    rewind: async (keep: string[] = []) => {
      const { entry, stamp, files } = await preview();
      await host.ask(rewinding, "rewind", { thread, entry, stamp, include: files.map(({ path }) => path), keep });
    },
    undo: () => host.ask(rewinding, "undo", { thread, keep: [] }),
  };
}

test("every kind of change and file name is rewound and redone byte for byte, even before the first commit", async () => {
  const { turn, rewind, undo, listing } = project(`
    echo '* text=auto eol=lf' > .gitattributes; printf '\\xef\\xbb\\xbfa\\r\\nb\\r\\n' > crlf; printf '\\0\\1' > binary
    for name in 'a b' 'q"uo'"'"te $'new\\nline' -dash ':(top)*' größe; do echo old > "./$name"; done
    echo s > secret; chmod 600 secret; echo x > script; ln -s crlf link; : > empty; mkdir was-empty
    mkdir folder linked; echo in > folder/in; echo in > linked/in; echo f > file`);
  const before = listing();
  await turn(`
    echo lf > crlf; printf '\\0\\2' > binary; rm -- 'a b' -dash empty; echo new > $'new\\nline'; mv größe moved
    echo new | tee -- q* :* secret; chmod +x script; ln -sf binary link; mkdir -p deep/er; touch deep/er/new was-empty/new
    rm -r folder file linked; echo now > folder; mkdir file; echo now > file/in; ln -s deep linked`);
  await turn("echo again >> crlf; rm moved");
  const after = listing();
  await rewind();
  expect(listing()).toBe(before);
  await undo();
  expect(listing()).toBe(after);
});

test("later edits are merged, and those that cannot be merged are conflicts", async () => {
  const { sh, turn, effects, rewind } = project(
    `seq 9 | tee far near dropped; printf '\\0a' > binary; echo x | tee gone blocked; mkdir sub; echo x > sub/in; ${COMMIT}`,
  );
  await turn(
    "sed -i s/1/one/ far near dropped; printf '\\0b' > binary; rm -r gone blocked sub; echo a | tee made undone",
  );
  sh(`sed -i s/9/nine/ far; sed -i s/one/uno/ near; rm dropped undone; printf '\\0c' > binary; echo b >> made
      echo mine > gone; mkdir blocked; touch blocked/mine; ln -s .. sub`);
  const conflicts = ["near", "dropped", "binary", "made", "gone", "blocked", "sub/in"];
  expect(await effects()).toEqual({
    far: "merge",
    undone: "none",
    ...Object.fromEntries(conflicts.map((path) => [path, "conflict"])),
  });
  await expect(rewind()).rejects.toThrow("Nothing was changed, because later changes conflict");
  await rewind(conflicts);
  expect(sh("cat far")).toBe(sh("seq 8; echo nine"));
});

test("the project's repository is only read, even with a detached head, a merge and a held lock", async () => {
  const { sh, turn, rewind, listing } = project(`
    echo 1 > a; ${COMMIT}; git checkout -qb side; echo 2 > a; ${COMMIT}; git checkout -q --detach main; echo 3 > a; ${COMMIT}
    git -c user.name=T -c user.email=t@example.invalid merge side || true; touch .git/index.lock
    printf '#!/bin/sh\\ntouch ran' > .git/hooks/post-index-change; chmod +x .git/hooks/post-index-change
    git config core.fsmonitor 'touch ran'; git config filter.own.clean 'touch ran'; echo '* filter=own' > .gitattributes`);
  const stamps = () => sh("find .git -printf '%p %T@ %s\\n'");
  const before = [listing(), stamps()];
  await turn("echo resolved > a");
  await rewind();
  expect([listing(), stamps()]).toEqual(before);
});

test("ignored files, large files and nested repositories are never attributed to the turn", async () => {
  const { turn, effects, preview } = project(`
    printf '.env\\nbuild/\\n*.lock\\n' > .gitignore; echo local > .git/info/exclude; echo 1 | tee .env local kept.lock grows hidden
    git add -f kept.lock; mkdir build; echo 1 > build/old; truncate -s 11M shrinks large; git init -q inner; echo 1 > inner/a`);
  await turn(`
    echo hidden > .gitignore; echo 2 | tee shrinks local kept.lock inner/a; truncate -s 11M grows; sleep 0.02; echo 2 > build/new`);
  expect(await effects()).toEqual({ ".gitignore": "revert", "kept.lock": "revert", "build/new": "remove" });
  const notes = (await preview()).notes.join();
  expect(notes).toMatch(/because they are large.*"grows".*Submodules.*"inner\/"/);
  for (const path of [".env", "build/old", "shrinks"]) expect(notes).toContain(`"${path}"`);
});

test("a linked worktree is recorded without its submodule", async () => {
  const { turn, effects, preview } = project(`
    touch a; ${COMMIT}; git clone -q . ../library; git -c protocol.file.allow=always submodule -q add ../library sub; ${COMMIT}
    mv .git ../main.git; rm -rf a sub .gitmodules; git -C ../main.git config core.bare true; git -C ../main.git worktree add -q "$PWD" main
    git -c protocol.file.allow=always -c submodule.sub.url="$PWD/../library" submodule -q update --init`);
  await turn("echo 1 | tee a sub/a");
  expect((await preview()).notes.join()).toMatch(/Submodules.*"sub\/"/);
  expect(await effects()).toEqual({ a: "revert" });
});

test("a folder with more files than fit in one pack is rewound", async () => {
  const { sh, turn, rewind } = project("for n in $(seq 5001); do echo file $n > $n; done; : > empty; ln -s 1 link");
  await turn("rm 1 999 empty link");
  await rewind();
  expect(sh("cat 1 999 empty link")).toBe("file 1\nfile 999\nfile 1\n");
  const kept = sh("cd ../.tau; find . -name 'packing*'; find . -path '*/objects/??/*'").trim().split("\n");
  expect(kept.filter((path) => path.includes("packing"))).toEqual([]);
  expect(kept.length).toBeLessThan(20);
});
