import { expect, test } from "vitest";
import { type ApiExport, kitApi } from "../../support/api-reference.ts";

function lineFor({ name, isType, file, doc }: ApiExport): string {
  const label = file.includes("/") ? `[\`${name}\`](../${file})` : `\`${name}\``;
  return `- ${label}${isType ? " (type)" : ""}: ${doc}`;
}

test("every export of the kit API has a doc comment", () => {
  const exports = [...kitApi().values()].flat();
  expect(exports.map(({ name }) => name)).toContain("defineTool");
  expect(exports.filter(({ doc }) => !doc).map(({ file, name }) => `${file}: ${name}`)).toEqual([]);
});

test("docs/kit-api.md lists exactly the exports of the kit API; `npm run generate` rewrites it", async () => {
  const sections = [...kitApi()].map(([entry, exports]) => `## \`${entry}\`\n\n${exports.map(lineFor).join("\n")}\n`);
  const opening = `# Kit API reference

This page is generated from the doc comments in the source, and each name links to its declaration. [kits.md](kits.md) explains how
to write a kit, and the names that it shows keep working in later releases. The others may change.
`;
  await expect([opening, ...sections].join("\n")).toMatchFileSnapshot("../../../docs/kit-api.md");
});
