import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { bash, journey } from "../support/journey.ts";
import { hostPart, installKit, kitStatus, resultOf, use, writeKit } from "../support/kits.ts";

journey("a kit author's mistake is reported, and a Pi part that hangs blocks no thread", async ({ box }) => {
  const tools = { permissions: ["tools"] };
  const mistakes: [host: string, manifest: object, named: string][] = [
    ['tool("bash", () => "")', tools, "The tool name bash is the runtime's own."],
    ['tool("a", () => "", { parameters: z.string() })', tools, "The parameters of a must be an object's schema."],
    ['tool("b", () => "")', { ...tools, lazy: true }, 'is "lazy" can offer only actors and observers.'],
    ['{ name: "c", run() {} }', tools, "must return a list of contributions."],
    ["", { veiw: "host.ts" }, "veiw is not one of id, name"],
  ];
  for (const [index, [host, manifest, named]] of mistakes.entries()) {
    const folder = writeKit(box, `wrong${index}`, { "host.ts": hostPart(host) }, manifest);
    expect((await box.attempt("kit", "install", "--link", "--yes", folder)).stderr).toContain(named);
  }
  await installKit(box, "twin", { "host.ts": hostPart('tool("ask_questions", () => "")') }, tools);
  await installKit(box, "wordy", { "host.ts": hostPart('tool("ramble", () => "x".repeat(3e6))') }, tools);
  await installKit(box, "stuck", { "pi.ts": "export default () => new Promise(() => {});" });
  expect(await resultOf(box, use("ramble"))).toMatch(/^x{50000}\n\n\[Cut after 50000 of 3000000 characters\.]$/);
  expect(await kitStatus(box, "test.stuck")).toBe("failed: Its Pi part did not load: It took over 10 seconds.");
  expect(await kitStatus(box, "test.twin")).toBe(
    "failed: The extension Questionnaires already has a tool named ask_questions.",
  );
});

journey(
  "tool calls are refused while a gate's kit is changed or missing, and no other package can take its id",
  async ({ box }) => {
    const keeper = { "host.ts": hostPart("api.gates.of({ check() {} })") };
    const source = writeKit(box, "keeper", keeper, { permissions: ["gates"] });
    await box.tau("kit", "install", "--yes", source);
    const other = writeKit(box, "other", { "styles.css": "" }, { id: "test.keeper" });
    expect((await box.attempt("kit", "install", other)).stderr).toContain("already has the id test.keeper");
    box.write(join(source, "notes.md"), "A new version.");
    expect(await box.tau("kit", "install", source)).toContain("does not run until you allow it");
    expect(await resultOf(box, bash("touch one"))).toContain("The extension test.keeper checks every call");
    expect((await box.attempt("doctor")).stdout).toContain("test.keeper has changed since you allowed it");
    await box.tau("kit", "remove", "test.keeper");

    await box.tau("kit", "install", "--link", "--yes", source);
    await box.tau("quit");
    rmSync(source, { recursive: true });
    expect(await resultOf(box, bash("touch two"))).toContain("The extension test.keeper checks every call");
    expect((await box.attempt("kit", "install", other)).stderr).toContain("Remove it first.");
    await box.tau("kit", "off", "test.keeper");
    await box.tau("kit", "remove", "test.keeper");
    expect(await box.tau("kit", "install", other)).toBe("test.keeper is on.");
    expect(["one", "two"].filter((name) => existsSync(join(box.project, name)))).toEqual([]);
  },
);

journey("a view callback that throws stops only its own kit, until the kit is fixed", async ({ box, visit }) => {
  const view = (slot: string, value: string) =>
    `import { ${slot} } from "tau/kit/view"; const oops = () => { throw new Error("Oops."); }; export default [${slot}.of(${value})];`;
  const control = view("composerControls", '{ id: "x", placement: "row", describe: oops }');
  const folder = await installKit(box, "control", { "view.tsx": control });
  await installKit(box, "command", { "view.tsx": view("commands", '{ id: "y", title: "Y", available: oops }') });
  const tau = await visit();
  await tau.says("The extension control has stopped in this page: Oops.");
  await tau.palette("New thread");
  await tau.says("The extension command has stopped in this page: Oops.");
  box.write(join(folder, "view.tsx"), view("belowComposer", '{ id: "x", View: () => <p>Mended</p> }'));
  await tau.says("Mended");
});
