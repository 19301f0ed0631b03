import { expect, test } from "vitest";
import { type ApiExport, kitApi } from "../../support/api-reference.ts";

function lineFor({ name, isType, file, doc, members }: ApiExport): string {
  const described = members.filter((member) => member.doc).map((member) => `  - \`${member.name}\`: ${member.doc}`);
  const plain = members.filter((member) => !member.doc).map((member) => `\`${member.name}\``);
  const rest =
    plain.length > 0 ? [`  - ${described.length > 0 ? "Other members" : "Members"}: ${plain.join(", ")}.`] : [];
  return [`- [\`${name}\`](../${file})${isType ? " (type)" : ""}: ${doc}`, ...described, ...rest].join("\n");
}

test("every export of the kit API, and every member that is reached through an export's name, has a doc comment", () => {
  const names = [...kitApi().values()]
    .flat()
    .flatMap((entry) => [entry, ...entry.members.filter(({ name }) => name.includes("."))]);
  expect(names.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["defineTool", "Refusal.ignore", "JsonFile.edit", "Failure.toast"]),
  );
  expect(names.filter(({ doc }) => !doc).map(({ name }) => name)).toEqual([]);
});

test("the kit API has at most 168 exports, and its groups of functions do not grow in their place", () => {
  const exports = [...kitApi().values()].flat();
  const grouped = exports.filter(({ file }) => /[/-]api\//.test(file)).flatMap(({ members }) => members);
  expect(exports.length).toBeLessThanOrEqual(168);
  expect(grouped.length).toBeLessThanOrEqual(70);
});

test("docs/kit-api.md lists exactly the exports of the kit API and their members; `npm run generate` rewrites it", async () => {
  const sections = [...kitApi()].map(([entry, exports]) => `## \`${entry}\`\n\n${exports.map(lineFor).join("\n")}\n`);
  const opening = `# Kit API reference

This page is generated from the doc comments in the source, and each name links to its declaration. [kits.md](kits.md) explains how
to write a kit, and the names that it shows keep working in later releases. The others may change.
`;
  await expect([opening, ...sections].join("\n")).toMatchFileSnapshot("../../../docs/kit-api.md");
});
