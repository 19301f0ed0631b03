import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { parse } from "jsonc-parser";
import { expect, onTestFinished, test } from "vitest";
import { baseUrlOf } from "../../../kits/model-servers/address.ts";
import { ModelsFile } from "../../../kits/model-servers/models-file.ts";

const WRITTEN = `\uFEFF{\r
  // My servers\r
  "providers": {\r
    "desk": {\r
      "baseUrl": "http://desk.invalid/v1", // upstairs\r
      "api": "openai-completions",\r
      "apiKey": "!pass show desk",\r
      "compat": { "supportsStore": false },\r
      "models": [{ "id": "big", "reasoning": true }, { "id": "old" }, { "id": "judge", "type": "classifier" }],\r
    },\r
  },\r
}\r
`;
const DESK = { id: "desk", name: "desk", api: "openai-completions", address: "http://desk.invalid/v1" } as const;

function fileWith(text: string) {
  const folder = mkdtempSync(join(tmpdir(), "models-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "models.json");
  writeFileSync(path, text, { mode: 0o644 });
  const read = () => readFileSync(path, "utf8");
  return { path, read, file: new ModelsFile(path), providers: () => parse(read().replace("\uFEFF", "")).providers };
}

test.each([
  ["localhost:9", "openai-completions", "http://localhost:9/v1"],
  [" api.example.invalid/openai/v1/chat/completions ", "openai-completions", "https://api.example.invalid/openai/v1"],
  ["https://example.invalid/anthropic/v1/messages", "anthropic-messages", "https://example.invalid/anthropic"],
] as const)("the address %j becomes a base URL", (typed, api, expected) => {
  expect(baseUrlOf(typed, api)).toBe(expected);
});

test.each(["", "file:///etc", "https://me:word@example.invalid"])("the address %j is refused", (typed) => {
  expect(() => baseUrlOf(typed, "openai-completions")).toThrow(/address/);
});

test("an edit keeps the key, the comments and every field that the page does not have", () => {
  const { file, read, providers } = fileWith(WRITTEN);
  expect(file.list()).toEqual([{ ...DESK, hasKey: true, models: ["big", "old"] }]);
  file.save({ ...DESK, models: [{ id: "big" }, { id: "old" }] }, []);
  expect(read()).toBe(WRITTEN);
  file.save({ ...DESK, models: [{ id: "big" }, { id: "new", contextWindow: 8192 }] }, []);
  expect(providers().desk.models).toEqual([
    { id: "big", reasoning: true },
    { id: "judge", type: "classifier" },
    { id: "new", contextWindow: 8192 },
  ]);
  expect(read().split('"models"')[0]).toBe(WRITTEN.split('"models"')[0]);
  file.remove("desk");
  expect([providers(), read().includes("// My servers")]).toEqual([{}, true]);
});

test("a saved key is never sent to another address", () => {
  const { file } = fileWith(WRITTEN);
  expect(() => file.endpointOf({ ...DESK, address: "http://other.invalid/v1" })).toThrow("belongs to the old address");
});

const serverWith = (fields: object) =>
  fileWith(
    JSON.stringify({
      providers: { desk: { baseUrl: DESK.address, api: DESK.api, models: [{ id: "big" }], ...fields } },
    }),
  );
const MOVED = { ...DESK, address: "http://other.invalid/v1", models: [{ id: "big" }] };

test.each([
  { headers: { "x-key": "word" } },
  { models: [{ id: "big", headers: { "x-key": "word" } }] },
  { modelOverrides: { big: { headers: { "x-key": "word" } } } },
])("the headers in %j do not follow a server to another address", (fields) => {
  expect(() => serverWith(fields).file.save(MOVED, [])).toThrow("custom headers");
});

test("a key in auth.json goes neither to another address nor to a later server of the same name", () => {
  const { file, path, providers } = serverWith({});
  writeFileSync(join(dirname(path), "auth.json"), '{ "desk": { "type": "api_key", "key": "word" } }');
  expect(() => file.save({ ...MOVED, key: "new" }, [])).toThrow("Sign out");
  file.remove("desk");
  file.save({ ...MOVED, id: undefined }, []);
  expect(Object.keys(providers())).toEqual(["desk-2"]);
});

test("a server that moves does not fall back on a built-in provider's variable", () => {
  const { file, providers } = serverWith({});
  file.save(MOVED, []);
  expect(providers().desk.apiKey).toBe("none");
});

test("an edit does not drop the part of an address that the page was not shown", () => {
  const { file } = serverWith({ baseUrl: `${DESK.address}?version=2` });
  expect(() => file.save({ ...DESK, api: "openai-responses", models: [{ id: "big" }] }, [])).toThrow("a query");
});

test("a model that was added to the file while the dialog was open stays", () => {
  const { file } = serverWith({ models: [{ id: "big" }, { id: "old" }, { id: "late" }] });
  file.save({ ...DESK, models: [{ id: "big" }], shownModels: ["big", "old"] }, []);
  expect(file.list()[0].models).toEqual(["big", "late"]);
});

test("a new server takes no other provider's id, and its key is stored as plain text for the owner alone", () => {
  const { file, path, providers } = fileWith("");
  file.save({ ...DESK, id: undefined, name: "OpenAI", key: "!rm$HOME", models: [{ id: "big" }] }, ["openai"]);
  expect(providers()).toMatchObject({ "openai-2": { name: "OpenAI", apiKey: "$!rm$$HOME" } });
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

test("a broken file is named by its line, and left as it is", () => {
  const { file, read } = fileWith('{\n"providers": { oops }');
  expect(() => file.save({ ...DESK, id: undefined, models: [{ id: "big" }] }, [])).toThrow("line 2");
  expect(read()).toBe('{\n"providers": { oops }');
});
