import { expect, test } from "vitest";
import { startupFor } from "../../../kits/acp/added-folders.ts";

const startup = (kind: string, access: string, folder = "/library") =>
  startupFor({
    kind,
    label: kind,
    env: { OPENCODE_PERMISSION: '{"edit":"ask"}' },
    thread: { access, addedFolders: [folder] },
  } as never);

test("OpenCode is allowed an added folder beside the user's rules, but never in place of Tau's checks", () => {
  expect(JSON.parse(startup("opencode", "default").env!.OPENCODE_PERMISSION!)).toEqual({
    edit: "ask",
    "external_directory*": { "/library/*": "allow" },
  });
  for (const access of ["sandbox", "edits", "ask", "read-only"])
    expect(startup("opencode", access).env).toBeUndefined();
});

test("Gemini CLI is refused a folder that it would split into two", () => {
  expect(() => startup("gemini", "default", "/a,/b")).toThrow("comma");
});
