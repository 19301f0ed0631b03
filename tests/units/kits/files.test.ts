import { execFileSync } from "node:child_process";
import builtin, * as fs from "node:fs";
import { createServer } from "node:http";
import { syncBuiltinESMExports } from "node:module";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { listen } from "../../../actors/host/listener.ts";
import { SHARED_FOR_MS, SharedFiles } from "../../../actors/host/shared-files.ts";
import { ENCODINGS } from "../../../kits/files/encodings.ts";
import filesHost from "../../../kits/files/host.ts";
import { plain, storedLike } from "../../../kits/files/line-endings.ts";
import type { Change, Entry, Found } from "../../../kits/files/protocol.ts";
import type { Served } from "../../../transports/served.ts";
import { scratchFolder } from "../../support/scratch.ts";

type Text = { text: string; version: string; exact?: string; encoding?: string };
interface Answers {
  list: Entry[];
  read: Text;
  save: { saved: boolean; disk: Text };
  address: string;
  diff: Text;
  "real-path": string;
  changed: Change[];
  search: Found;
}

/** The kit's host part on a scratch project, beside a folder that is not part of it. */
function project(environment = {}) {
  const root = fs.realpathSync(scratchFolder());
  const cwd = join(root, "project");
  const env = { PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: "1", GIT_CEILING_DIRECTORIES: root };
  const told: [string, unknown][] = [];
  const service = async (_: unknown, type: string, payload: { path: string }) => {
    if (type === "environment") return { ...env, ...environment };
    if (type === "folders") return { state: join(root, "state") };
    return type === "resolve-folder" ? payload.path : void told.push([type, payload]);
  };
  const values = new Map<string, unknown>();
  const store = {
    read: async (key: string) => values.get(key),
    write: async (key: string, value: unknown) => (value ? values.set(key, value) : values.delete(key)),
  };
  const start = async () =>
    (
      (await filesHost({ peer: { ask: service }, store, logged: () => console.error } as never))[0]!
        .value as () => Served
    )();
  const started = start();
  const write = (path: string, content: string | Buffer) => {
    fs.mkdirSync(dirname(join(cwd, path)), { recursive: true });
    fs.writeFileSync(join(cwd, path), content);
  };
  write("../project-other/secret.png", "the secret\n");
  fs.mkdirSync(cwd);
  const ask = async <Type extends keyof Answers>(type: Type, payload: object = {}) =>
    (await started).handlers[type]!({ cwd, asker: "test", ...payload } as never, {} as never) as Promise<Answers[Type]>;
  return {
    cwd,
    told,
    values,
    start,
    write,
    ask,
    link: (target: string, path: string) => fs.symlinkSync(target, join(cwd, path)),
    stored: (path: string) => fs.readFileSync(join(cwd, path), "utf8"),
    git: (...args: string[]) =>
      execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@example.test", ...args], {
        cwd,
        env,
        stdio: "pipe",
      }),
    found: async (query: string) =>
      (await ask("search", { query })).hits.map(({ path, line, text }) => `${path}:${line} ${text}`).toSorted(),
  };
}

test.each([
  ["CRLF and a BOM", "\uFEFFa\r\nb\r\n", "a\nnew\nb\n", "\uFEFFa\r\nnew\r\nb\r\n"],
  ["no last ending", "a\r\nb", "a\nb!", "a\r\nb!"],
  ["mixed, one line changed", "a\nb\r\nc\nd\re\n", "a\nB\nc\nd\ne\n", "a\nB\r\nc\nd\re\n"],
  ["mixed, lines added and removed", "a\r\nb\nc\r\nd\r\ne\n", "top\na\nb\nd\ne\n", "top\r\na\r\nb\nd\r\ne\n"],
  ["an empty file", "", "a\n", "a\n"],
])("line endings are kept: %s", (_, stored, edited, expected) => expect(storedLike(stored, edited)).toBe(expected));

test("an untouched file is stored as it was, and any edit reads back as typed", async () => {
  const anyText = fc.string({ unit: fc.constantFrom("a", "b", "\n", "\r", "\r\n") });
  const holds = fc.property(anyText, anyText, (stored, other) => {
    expect(storedLike(stored, plain(stored))).toBe(stored);
    expect(plain(storedLike(stored, plain(other)))).toBe(plain(other));
  });
  await fc.assert(holds, { seed: 8, numRuns: 500 });
});

test("a line keeps its ending among thousands that changed", () => {
  const stored = `${"old\n".repeat(1500)}kept\r\n`;
  expect(storedLike(stored, plain(stored).replaceAll("old", "new"))).toBe(stored.replaceAll("old", "new"));
});

test("no message can reach a file outside the project, however the path is spelled", async () => {
  const { cwd, ask, link, write, git, found, told, stored } = project();
  write("was-folder/secret.png", "tracked\n");
  git("init");
  git("add", ".");
  fs.rmSync(join(cwd, "was-folder"), { recursive: true });
  link("../project-other", "was-folder");
  link("../project-other/secret.png", "link.png");
  link("../project-other/new.png", "dangling.png");
  const outside = ["..", "../project-other/secret.png", `${cwd}-other/secret.png`, "link.png"];
  for (const path of [...outside, "was-folder", "was-folder/secret.png", "was-folder/new/file.png"]) {
    for (const type of ["list", "read", "save", "address", "diff"] as const)
      await expect(ask(type, { path, text: "x", version: null })).rejects.toThrow(`${path} is outside the project.`);
    expect(await ask("real-path", { path })).toBe(path);
  }
  await expect(ask("save", { path: "dangling.png", text: "x", version: null })).rejects.toThrow("broken symbolic link");
  expect(await found("secret")).toEqual([]);
  expect((await ask("list", { path: "" })).filter(({ isFolder }) => isFolder)).toEqual([]);
  git("config", "core.worktree", `${cwd}-other`);
  expect(await ask("changed")).toEqual([]);
  expect(await found("secret")).toEqual([]);
  expect([fs.readdirSync(`${cwd}-other`), stored("link.png"), told]).toEqual([["secret.png"], "the secret\n", []]);
});

test("a save follows a symbolic link, keeps the file mode, and does not overwrite a file that has changed", async () => {
  const { cwd, ask, link, write, stored, told } = project();
  const real = join(cwd, "bin/run.sh");
  write("bin/run.sh", "\uFEFFone\r\n");
  fs.chmodSync(real, 0o770);
  link("bin/run.sh", "run");
  const { text, version } = await ask("read", { path: "run" });
  expect(text).toBe("one\n");
  const racing = await Promise.all(["a\n", "b\n"].map((next) => ask("save", { path: "run", text: next, version })));
  const { disk } = racing.find(({ saved }) => saved)!;
  expect(racing.filter(({ saved }) => !saved)).toEqual([{ saved: false, disk }]);
  expect([stored("run"), fs.statSync(real).mode & 0o777]).toEqual([`\uFEFF${disk.text[0]}\r\n`, 0o770]);
  expect([fs.readlinkSync(join(cwd, "run")), fs.readdirSync(dirname(real))]).toEqual(["bin/run.sh", ["run.sh"]]);
  expect(told).toEqual([["files-written", { paths: [real] }]]);

  const save = (over: string | null) => ask("save", { path: "bin/run.sh", text: "mine\n", version: over });
  write("bin/run.sh", Buffer.from([0xff]));
  await expect(save(disk.version)).rejects.toThrow("not UTF-8 text on disk now");
  await expect(save(null)).rejects.toThrow("not UTF-8 text on disk now");
  fs.rmSync(dirname(real), { recursive: true });
  expect(await save(disk.version)).toEqual({ saved: false, disk: { kind: "missing", path: real } });
  expect([(await save(null)).saved, stored("run")]).toEqual([true, "mine\n"]);
});

test("a save reaches every hard link of the file", async () => {
  const { cwd, ask, write, stored } = project();
  write("notes/a.txt", "a long first line\n");
  fs.linkSync(join(cwd, "notes/a.txt"), join(cwd, "b.txt"));
  for (const text of ["é\n", "a line that is longer than the first\n"]) {
    await ask("save", { path: "notes/a.txt", text, version: (await ask("read", { path: "b.txt" })).version });
    expect([stored("notes/a.txt"), stored("b.txt")]).toEqual([text, text]);
  }
  expect(fs.readdirSync(join(cwd, "notes"))).toEqual(["a.txt"]);
});

test.each(["node_modules/.pnpm/a@1/node_modules/a/index.js", ".venv/lib/site-packages/a.py"])(
  "a save of %s leaves the package manager's store alone",
  async (path) => {
    const { cwd, ask, write, stored } = project();
    write(path, "shared\n");
    fs.linkSync(join(cwd, path), join(cwd, "store"));
    await ask("save", { path, text: "mine\n", version: (await ask("read", { path })).version });
    expect([stored(path), stored("store")]).toEqual(["mine\n", "shared\n"]);
  },
);

test.each([
  ["puts the old text back", 1, "ENOSPC", ["old text\n"]],
  ["keeps a whole copy if it cannot", 2, "Your text is in", ["ol! text\n", "the new text\n"]],
])("a save through a hard link on a full disk %s", async (_, failures, said, left) => {
  const { cwd, ask, write, stored } = project();
  write("notes/a.txt", "old text\n");
  fs.linkSync(join(cwd, "notes/a.txt"), join(cwd, "b.txt"));
  const { version } = await ask("read", { path: "b.txt" });
  const writing = vi.spyOn(builtin, "writeFileSync");
  onTestFinished(() => (writing.mockRestore(), syncBuiltinESMExports()));
  for (let count = 0; count < failures; count++)
    writing.mockImplementationOnce((file) => {
      fs.writeSync(file as number, "!", 2);
      throw new Error("ENOSPC");
    });
  syncBuiltinESMExports();
  await expect(ask("save", { path: "notes/a.txt", text: "the new text\n", version })).rejects.toThrow(said);
  const names = fs.readdirSync(join(cwd, "notes")).toSorted();
  expect(names.map((name) => stored(`notes/${name}`))).toEqual(left);
});

test.each([
  ["before it wrote", "old text\n", ["old text\n"]],
  ["as it wrote", "the text\n", ["the text\n", "the new text\n"]],
  ["after it wrote", "the new text\n", ["the new text\n"]],
])(
  "a save through a hard link that was killed %s leaves a copy only if the file is half written",
  async (_, killedAt, left) => {
    const { cwd, ask, write, stored, values, start } = project();
    write("notes/a.txt", "old text\n");
    fs.linkSync(join(cwd, "notes/a.txt"), join(cwd, "b.txt"));
    const { version } = await ask("read", { path: "b.txt" });
    const names = () => fs.readdirSync(join(cwd, "notes")).toSorted();
    let atKill = { temporary: "", values: [...values] };
    const writing = vi.spyOn(builtin, "writeFileSync");
    onTestFinished(() => (writing.mockRestore(), syncBuiltinESMExports()));
    writing.mockImplementationOnce(() => void (atKill = { temporary: names()[0]!, values: [...values] }));
    syncBuiltinESMExports();
    await ask("save", { path: "notes/a.txt", text: "the new text\n", version });
    expect(values.size).toBe(0);

    write(`notes/${atKill.temporary}`, "the new text\n");
    write("notes/a.txt", killedAt);
    for (const [key, value] of atKill.values) values.set(key, value);
    await start();
    expect([names().map((name) => stored(`notes/${name}`)), values.size]).toEqual([left, 0]);
  },
);

test.each([
  ["windows-1252", "80 e9 0d 0a", "€é\n", "80 e9 0d 0a 41 0d 0a"],
  ["shift_jis", "95 5c 0a", "表\n", "95 5c 0a 41 0a"],
  [undefined, "ff fe e9 00 0d 00 0a 00", "é\n", "ff fe e9 00 0d 00 0a 00 41 00 0d 00 0a 00"],
  [undefined, "fe ff 00 e9 00 0a", "é\n", "fe ff 00 e9 00 0a 00 41 00 0a"],
  ["utf-16le", "41 00 0a 00", "A\n", "41 00 0a 00 41 00 0a 00"],
])(
  "a file read as %s (%s) is saved in the same encoding, even after it was deleted",
  async (encoding, before, text, after) => {
    const { cwd, ask, write } = project();
    const bytes = (hex: string) => Buffer.from(hex.replaceAll(" ", ""), "hex");
    write("a", bytes(before));
    const read = await ask("read", { path: "a", encoding });
    expect(read.text).toBe(text);
    const request = { path: "a", encoding, text: `${text}A\n` };
    await ask("save", { ...request, version: read.version });
    expect(fs.readFileSync(join(cwd, "a"))).toEqual(bytes(after));
    fs.rmSync(join(cwd, "a"));
    await ask("save", { ...request, version: null, madeFrom: { exact: read.exact ?? text, encoding: read.encoding } });
    expect(fs.readFileSync(join(cwd, "a"))).toEqual(bytes(after));
  },
);

test("no encoding replaces a character or a byte silently", async () => {
  const { cwd, ask, write, stored } = project();
  const save = async (encoding: string | undefined, text: string, convertTo?: string) =>
    ask("save", {
      path: "a",
      encoding,
      text,
      convertTo,
      version: (await ask("read", { path: "a", encoding })).version,
    });
  write("a", "a\n");
  for (const encoding of ENCODINGS.filter((name) => !/^(utf|gb)/.test(name)))
    await expect(save(encoding, "a\n😀")).rejects.toThrow("cannot encode “😀” (U+1F600) on line 2.");
  await expect(save(undefined, "\uD83D")).rejects.toThrow("UTF-8 cannot encode");
  expect(stored("a")).toBe("a\n");

  write("a", Buffer.from([0x95]));
  expect(await ask("read", { path: "a" })).toMatchObject({ text: "This file is not UTF-8 text", needsEncoding: true });
  expect((await ask("read", { path: "a", encoding: "shift_jis" })).text).toContain("not Japanese (Shift-JIS) text");
  // Shift-JIS has a second, usual spelling of this character.
  write("a", Buffer.from([0x87, 0x90]));
  await expect(save("shift_jis", "≒!")).rejects.toThrow("would change bytes that you did not edit");
  await save("shift_jis", "≒!", "utf-16be");
  expect(fs.readFileSync(join(cwd, "a"), "hex")).toBe("feff22520021");
  await save(undefined, "≒!", "utf-8");
  expect(stored("a")).toBe("≒!");
});

test("a search finds text in other encodings, and none in binary files", async () => {
  const { write, found } = project();
  write("latin", Buffer.from("x\r\nlimit Se\xF1or\r\n", "latin1"));
  write("utf-8", "limit SEÑOR\n");
  write("wide", Buffer.from("\uFEFFlimit señor 表\r\n", "utf16le"));
  write("japanese", Buffer.from([0x95, 0x5c, 0x8e, 0xa6]));
  write("russian", Buffer.from([0xcc, 0xe8, 0xf0]));
  write("binary", Buffer.from("limit se\xF1or\0\xFF\xFE", "latin1"));
  const unicode = ["utf-8:1 limit SEÑOR", "wide:1 limit señor 表"];
  expect(await found("limit")).toEqual(["latin:2 limit Se\uFFFDor", ...unicode]);
  expect(await found("señor")).toEqual(["latin:2 limit Señor", ...unicode]);
  expect(await found("Señor")).toEqual(["latin:2 limit Señor"]);
  expect(await found("表")).toEqual(["japanese:1 表示", "wide:1 limit señor 表"]);
  expect(await found("мир")).toEqual(["russian:1 Мир"]);
});

test("status marks, changes and search work with odd names, before any commit, in a merge, under a lock and in a submodule", async () => {
  const { cwd, ask, write, git, found } = project();
  const names = ["--help", 'a "b".txt', "line\nbreak", "sub dir/[x]*.txt"];
  const diff = async (path: string) => (await ask("diff", { path })).text;
  for (const name of names) write(name, "\uFEFF-Élan.*\r\n");
  write(".gitignore", "*.log\n");
  write("sub dir/out.log", "-élan.*\n");
  write("b.bin", "-élan.*\0");
  const hits = names.map((name) => `${name}:1 -Élan.*`);
  expect([await ask("changed"), await diff("--help")]).toEqual([[], "This file is not in a Git repository"]);
  expect([await found("-élan.*"), await found("ÉLAN")]).toEqual([hits, []]);

  git("init", "-b", "main");
  for (const name of names) expect(await diff(name)).toContain("+\uFEFF-Élan");
  expect(await diff("sub dir/out.log")).toBe("Git ignores this file");
  const within = { cwd: join(cwd, "sub dir") };
  expect(await ask("changed", within)).toEqual([{ path: "[x]*.txt", how: "added" }]);
  expect((await ask("search", { ...within, query: "lan" })).hits).toMatchObject([{ path: "[x]*.txt" }]);

  write("module/in.txt", "inner\n");
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Inner"]]) git("-C", "module", ...args);
  git("add", ".");
  git("commit", "-m", "Start");
  for (const text of ["theirs", "ours"]) {
    git("checkout", ...(text === "ours" ? ["--detach"] : ["-b", "theirs"]), "main");
    write("--help", `${text}\n`);
    git("commit", "-am", text);
  }
  expect(() => git("merge", "theirs")).toThrow("Command failed");
  write(".git/index.lock", "");
  write("line\nbreak", "next\n");
  write("module/in.txt", "inner, edited\n");
  fs.rmSync(join(cwd, "b.bin"));
  expect(await ask("changed")).toEqual([
    { path: "--help", how: "conflicted" },
    { path: "b.bin", how: "deleted" },
    { path: "line\nbreak", how: "modified" },
  ]);
  expect(await diff("--help")).toContain("+theirs");
  expect(await diff("module/in.txt")).toContain("+inner, edited");
  expect(await found("edited")).toEqual(["module/in.txt:1 inner, edited"]);
});

test("a bare repository that came with a clone is not asked for a file's changes", async () => {
  const { ask, write, git } = project();
  git("init");
  git("init", "--bare", "planted");
  write("planted/config", "[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\n");
  write("planted/a.txt", "text\n");
  await expect(ask("diff", { path: "planted/a.txt" })).rejects.toThrow("cannot use bare repository");
});

test("without Git, files can be read and a search reports what is missing", async () => {
  const { ask, write } = project({ PATH: "/nowhere" });
  write("a.txt", "text");
  expect([(await ask("read", { path: "a.txt" })).text, await ask("changed")]).toEqual(["text", []]);
  await expect(ask("search", { query: "text" })).rejects.toThrow("Check that Git is installed");
});

test("a shared file is served sandboxed and in ranges, until it expires or is replaced by a symbolic link", async () => {
  const { cwd, write, link } = project();
  let now = 0;
  const shared = new SharedFiles(() => now);
  const server = createServer((request, response) => shared.handle(request, response));
  const origin = `http://127.0.0.1:${await listen(server, 0)}`;
  onTestFinished(() => void server.close());
  write("media/secret.png", "0123456789");
  const share = () => shared.share(join(cwd, "media/secret.png"), "image/png");
  const get = async (address: string, range?: string) => {
    const response = await fetch(origin + address, { headers: range ? { range } : {} });
    expect(response.headers.get("content-security-policy")).toMatch(/^sandbox; default-src 'none'/);
    return [response.status, response.headers.get("content-range"), await response.text()];
  };
  const address = await share();
  expect(await share()).toBe(address);
  expect(await get(address)).toEqual([200, null, "0123456789"]);
  expect(await get(address, "bytes=0-0")).toEqual([206, "bytes 0-0/10", "0"]);
  expect(await get(address, "bytes=-3")).toEqual([206, "bytes 7-9/10", "789"]);
  expect(await get(address, "bytes=8-99")).toEqual([206, "bytes 8-9/10", "89"]);
  expect(await get(address, "bytes=10-")).toEqual([416, "bytes */10", ""]);
  expect((await get(`${address}x`))[0]).toBe(404);
  now = SHARED_FOR_MS;
  expect((await get(address))[0]).toBe(404);

  const next = await share();
  expect([next === address, (await get(next))[0]]).toEqual([false, 200]);
  fs.rmSync(join(cwd, "media"), { recursive: true });
  link("../project-other", "media");
  expect((await get(next))[0]).toBe(404);
});
