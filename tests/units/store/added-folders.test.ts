import { expect, test } from "vitest";
import { memoryStore } from "../../support/memory-store.ts";

test("relocating a folder moves the added folders in it, and none that only begins with its name", () => {
  const { table, addThread } = memoryStore();
  addThread("inside", { addedFolders: ["/lib/docs", "/library", "/lib"] });
  addThread("beside", { addedFolders: ["/library"] });
  addThread("plain");
  expect(table.relocate("/lib", "/new", "/")).toEqual(["inside"]);
  expect(["inside", "beside", "plain"].map((id) => table.get(id)!.addedFolders)).toEqual([
    ["/new/docs", "/library", "/new"],
    ["/library"],
    [],
  ]);
});
