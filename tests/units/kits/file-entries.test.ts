import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { files } from "../../../kits/files/protocol.ts";
import { recovery } from "../../../kits/recovery/protocol.ts";
import { JobHost } from "../../simulation/job-host.ts";

function project() {
  const { home, root: cwd, write, sh, listing, ask } = new JobHost();
  return {
    home,
    root: cwd,
    write,
    sh,
    listing,
    create: (path: string, isFolder = false) => ask(files, "create", { cwd, path, isFolder }),
    rename: (path: string, to: string, overwrite?: boolean) => ask(files, "rename", { cwd, path, to, overwrite }),
    remove: (path: string) => ask(files, "delete", { cwd, path }),
    restoreLatest: async () => ask(recovery, "restore", { id: (await ask(recovery, "list", {}))[0]!.id }),
  };
}

test("a deleted folder comes back whole: ignored files, links, modes, empty folders and an inner repository", async () => {
  const { root, write, sh, listing, remove, restoreLatest } = project();
  write({ ".gitignore": ".env\n", "src/app/.env": "KEY=1\n", "src/app/deep/run.sh": "echo\n", "kept/file": "Kept\n" });
  sh(
    "cd src/app; chmod 600 .env; chmod +x deep/run.sh; mkdir -p empty/inner; ln -s ../../kept link; git init -q --template= inner",
  );
  const before = listing();
  await remove("src/app");
  expect(["src/app", "src", "kept/file"].map((path) => existsSync(join(root, path)))).toEqual([false, true, true]);
  await restoreLatest();
  expect(listing()).toBe(before);
  expect(sh("git -C src/app/inner rev-parse --show-toplevel").trim()).toBe(join(root, "src/app/inner"));
});

test("a link is deleted itself, also one that leads outside or nowhere", async () => {
  const { home, sh, remove } = project();
  sh("ln -s .. out; ln -s nowhere broken; mkdir empty");
  for (const path of ["out", "broken", "empty"]) await remove(path);
  expect([sh("ls"), existsSync(join(home, ".gitconfig"))]).toEqual(["", true]);
});

test("a rename overwrites a file only when told to, and restoring takes it back", async () => {
  const { root, write, sh, rename, restoreLatest } = project();
  write({ a: "A\n", "dir/b": "B\n" });
  sh("chmod 600 a");
  expect([await rename("a", "dir/b"), sh("cat a dir/b")]).toEqual([false, "A\nB\n"]);
  expect([await rename("a", "dir/b", true), sh("ls; cat dir/b")]).toEqual([true, "dir\nA\n"]);
  expect(statSync(join(root, "dir/b")).mode & 0o777).toBe(0o600);
  await restoreLatest();
  expect(sh("cat a dir/b")).toBe("A\nB\n");
  await rename("dir", "new/place");
  expect(readFileSync(join(root, "new/place/b"), "utf8")).toBe("B\n");
});

test("a bad path is refused with its cause, and changes nothing", async () => {
  const { home, write, sh, listing, create, rename, remove } = project();
  write({ a: "A\n", "dir/b": "B\n" });
  sh("ln -s .. out");
  const before = listing(home);
  for (const [attempt, cause] of [
    [() => create("a"), "a already exists"],
    [() => create("a/b"), "a part of its path is not a folder"],
    [() => create("../x"), "is outside the project"],
    [() => create("out/x", true), "is outside the project"],
    [() => create(".git/hooks/pre-commit"), ".git folder cannot be changed"],
    [() => create("x".repeat(300)), "its name is too long"],
    [() => rename("dir", "dir/inner"), "cannot be moved into itself"],
    [() => rename("a", "dir", true), "dir already exists"],
    [() => rename("a", "out/a"), "is outside the project"],
    [() => remove(""), "is not a valid file name"],
    [() => remove("dir/.."), "is not a valid file name"],
    [() => remove(".git"), ".git folder cannot be changed"],
    [() => remove("out/.gitconfig"), "is outside the project"],
    [() => remove("gone"), "gone no longer exists"],
  ] as const)
    await expect(attempt(), cause).rejects.toThrow(cause);
  expect(listing(home)).toBe(before);
});

test("a folder with a file that cannot be copied is left whole, and the refusal says why", async () => {
  const { write, sh, remove } = project();
  write({ "dir/a": "A\n" });
  sh("mkfifo dir/pipe");
  await expect(remove("dir")).rejects.toThrow("cannot keep a copy of");
  expect(sh("ls dir; cat dir/a")).toBe("a\npipe\nA\n");
});
