import { readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inRoot } from "../../../.config/paths.ts";
import { parseSource } from "../../../actors/host/platform/fetch.ts";
import { PARTS, readManifest, readPackage } from "../../../actors/host/platform/package.ts";
import { approvalFor } from "../../../kits/access/cards.ts";
import { strictestOf } from "../../../machines/protocol/tools.ts";
import { scratchFolder } from "../../support/scratch.ts";

const MANIFEST = { id: "me.kit", name: "Kit", description: "A kit.", host: "host.ts" };

function kitWith(manifest: object | string) {
  const folder = scratchFolder();
  const put = (name: string, content: object | string) =>
    writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
  put("tau-extension.json", manifest);
  put("host.ts", "");
  return {
    folder,
    put,
    approvalHash: async (origin: "installed" | "linked") => (await readPackage({ folder, origin })).approvalHash,
  };
}

test.each(readdirSync(inRoot("kits")).filter((name) => name !== "common"))(
  "the bundled kit %s has the id and file names that the build expects",
  (name) => {
    const read = readManifest(inRoot(`kits/${name}`));
    const files = readdirSync(inRoot(`kits/${name}`)).filter((file) =>
      /^(host\.ts|worker\.ts|view\.tsx|pi\.ts|cli\.ts|styles\.css)$/.test(file),
    );
    expect([read.id, PARTS.flatMap((part) => read[part] ?? []).toSorted()]).toEqual([`tau.${name}`, files]);
  },
);

test("a manifest with a byte order mark, CRLF, comments and trailing commas reads like a clean one", () => {
  const text = `\uFEFF// Mine\r\n${JSON.stringify(MANIFEST, null, 2)
    .replaceAll("\n", "\r\n")
    .replace(/"\r\n}/, '",\r\n}')}`;
  expect(readManifest(kitWith(text).folder)).toEqual({ ...MANIFEST, permissions: [] });
});

test.each([
  [{ id: ".." }, "id must be lower case"],
  [{ name: "Two\nlines" }, "name must be one line"],
  [{ host: "/etc/passwd" }, "host must be a file inside"],
  [{ host: "a/../../b.ts" }, "host must be a file inside"],
  [{ host: undefined }, "names none of"],
  [{ view: "gone.tsx" }, "names gone.tsx as its view part, but there is no such file"],
])("a manifest with %o is refused with the cause", async (changes, cause) => {
  await expect(kitWith({ ...MANIFEST, ...changes }).approvalHash("installed")).rejects.toThrow(cause);
});

test("a part that is a symbolic link out of the kit's folder is not accepted", async () => {
  const { folder, approvalHash } = kitWith({ ...MANIFEST, view: "view.tsx" });
  symlinkSync(inRoot("README.md"), join(folder, "view.tsx"));
  await expect(approvalHash("linked")).rejects.toThrow("no such file");
});

test("any edit voids an installed kit's approval, but a linked kit's is voided only by new parts or permissions", async () => {
  const { put, approvalHash } = kitWith(MANIFEST);
  const hashes = async () => [await approvalHash("installed"), await approvalHash("linked")];
  const changes = async (change: () => void) => {
    const before = await hashes();
    change();
    return (await hashes()).map((now, at) => now !== before[at]);
  };
  expect(await changes(() => put("helper.ts", ""))).toEqual([true, false]);
  expect(await changes(() => put("tau-extension.json", { ...MANIFEST, pi: "helper.ts" }))).toEqual([true, true]);
  expect(
    await changes(() => put("tau-extension.json", { ...MANIFEST, pi: "helper.ts", permissions: ["tools"] })),
  ).toEqual([true, true]);
});

test.each([
  ["@me/kit@^1.2", { kind: "npm", name: "@me/kit", spec: "@me/kit@^1.2" }],
  ["npm:kit", { kind: "npm", name: "kit" }],
  ["github:me/kit#v1", { kind: "git", url: "https://github.com/me/kit", ref: "v1" }],
  ["git+ssh://git@example.org/kit.git", { kind: "git", url: "ssh://git@example.org/kit.git" }],
  ["git@example.org:me/kit.git", { kind: "git" }],
  ["~/my kit", { kind: "folder" }],
])("the source %s is parsed as %o", (source, parsed) => {
  expect(parseSource(source)).toMatchObject(parsed);
});

test.each(["--upload-pack=x", "ext::sh -c x", "kit@..", "kit.tgz", "https://example.org/kit#--x", "me/kit"])(
  "%s is not a valid source",
  (source) => {
    expect(() => parseSource(source)).toThrow("is not an npm package");
  },
);

test("without a network policy every address is allowed, and with several only those that all of them allow", () => {
  expect(strictestOf([{ network: "any" }])).toEqual({ network: "any" });
  expect(
    strictestOf([{ network: "any" }, { network: "loopback", hosts: ["a", "b"] }, { network: "loopback", hosts: ["b"] }])
      .hosts,
  ).toEqual(["b"]);
});

test("an approval shows every argument, even one that the usual card has no field for", () => {
  const detailOf = (input: object) =>
    approvalFor({ name: "write", action: "write", input, cwd: "/" } as never).card.detail;
  expect(detailOf({ path: "a", content: "one\ntwo\n" })).toEqual({ kind: "diff", text: "+one\n+two" });
  expect(detailOf({ path: "a", content: "", mode: "777" })?.text).toContain('"mode": "777"');
});
