import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { audit, STILL } from "../../support/audit.ts";
import { journey } from "../../support/journey.ts";

journey(
  "the tree creates, renames and deletes, and tabs and unsaved text follow their files",
  async ({ box, visit }) => {
    const at = (path: string) => join(box.project, path);
    box.write(at("src/cart.ts"), "const cart = 1;\n");
    box.write(at("notes.txt"), "Notes\n");
    const [first, second] = ["First", "Second"].map((text) =>
      box.session((session) => session.user(text).reply("Hello.")),
    );
    const tau = await visit(second!.id, STILL);
    const { page } = tau;
    const row = (name: string) => page.getByRole("treeitem", { name, exact: true });
    const editor = (path: string) => page.getByRole("textbox", { name: `Text of ${path}` });
    const path = page.getByLabel("Path in the project");
    const openCart = async () => {
      await tau.tool("Files");
      await row("src").click();
      await row("cart.ts").click();
      await tau.focusIn(editor("src/cart.ts"));
    };
    await openCart();
    await tau.list.getByText("First").click();
    await expect.poll(() => page.url()).toContain(first!.id);
    await openCart();
    await page.keyboard.type("// mine ");
    await tau.says("Not saved");

    await page.getByRole("tab", { name: "Files" }).click();
    await row("src").click({ button: "right" });
    await page.getByRole("menuitem", { name: "Delete…" }).waitFor();
    await audit(tau, "the tree's menu");
    await tau.choose(/^Rename or move…/);
    await path.fill("notes.txt");
    await tau.press("Enter");
    await tau.says("notes.txt already exists.");
    await audit(tau, "a refused rename");
    await path.fill("lib");
    await tau.press("Enter");
    await row("lib").waitFor();
    await page.getByRole("tab", { name: /cart\.ts/ }).click();
    await editor("lib/cart.ts").getByText("// mine").waitFor();
    await tau.button("Save").click();
    await expect.poll(() => readFileSync(at("lib/cart.ts"), "utf8")).toBe("// mine const cart = 1;\n");
    expect(existsSync(at("src"))).toBe(false);
    await tau.list.getByText("Second").click();
    await expect.poll(() => page.url()).toContain(second!.id);
    await editor("lib/cart.ts").getByText("// mine").waitFor();

    await page.getByRole("tab", { name: "Files" }).click();
    await tau.button("New file or folder").click();
    await tau.choose("New file…");
    await path.fill("draft.txt");
    await tau.press("Enter");
    await tau.focusIn(editor("draft.txt"));
    await page.keyboard.type("Draft");
    await tau.says("Not saved");
    await page.getByRole("tab", { name: "Files" }).click();
    await page.getByRole("tree").press("F2");
    await tau.focusIn(path);
    await page.keyboard.type("notes");
    await tau.press("Enter");
    await tau.button("Overwrite").click();
    await row("draft.txt").waitFor({ state: "detached" });
    expect(await box.tau("restore")).toContain("Renamed draft.txt over notes.txt");
    await page.getByRole("tab", { name: /notes\.txt/ }).click();
    await editor("notes.txt").getByText("Draft").waitFor();

    await page.getByRole("tab", { name: "Files" }).click();
    await row("lib").click();
    await tau.press("Delete");
    await tau.button("Delete").waitFor();
    await audit(tau, "deleting a folder");
    await tau.button("Delete").click();
    await page.getByRole("tab", { name: /cart\.ts/ }).waitFor({ state: "detached" });
    expect(existsSync(at("lib"))).toBe(false);
    await tau.button("Undo").click();
    await row("lib").waitFor();
    expect(readFileSync(at("lib/cart.ts"), "utf8")).toBe("// mine const cart = 1;\n");
  },
);
