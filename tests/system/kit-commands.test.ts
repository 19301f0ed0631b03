import { join } from "node:path";
import { expect } from "vitest";
import { journey } from "../support/journey.ts";
import { hostPart, installKit, writeKit } from "../support/kits.ts";

const PROTOCOL = `import { repeatable } from "tau/kit"; import * as z from "zod/mini";
  export const greeter = { path: "kit/test.greeter", protocol: { messages: { greet: repeatable("read", { name: z.string() }, z.string()) } } };`;
const GREETER = {
  "protocol.ts": PROTOCOL,
  "host.ts": hostPart(
    `api.actors.of(() => api.serve(greeter.protocol, { greet: ({ name }) => "Hello, " + name }))`,
    `import { greeter } from "./protocol.ts";`,
  ),
  "cli.ts": `import { greeter } from "./protocol.ts";
    export default ({ command, reach, print }) => command("greet").description("says hello").argument("<name>")
      .action(async (name) => print(await (await reach()).ask(greeter, "greet", { name })));`,
};

journey(
  "an installed kit's command exists once the kit is allowed, with or without a running host, until it is removed",
  async ({ box }) => {
    const folder = writeKit(box, "greeter", GREETER, { commands: ["greet"] });
    const asked = await box.attempt("kit", "install", "--link", folder);
    expect(asked.stdout + asked.stderr).toContain("Add commands to `tau`, which run with your permissions");
    expect(await box.attempt("greet", "Ada")).toMatchObject({ code: 2, stderr: expect.stringContaining("unknown") });

    await box.tau("kit", "grant", "--yes", "test.greeter");
    expect((await box.attempt("greet", "Ada")).stdout).toBe("Hello, Ada\n");

    await box.tau("quit");
    expect((await box.attempt("--help")).stdout).toMatch(/Added by extensions:\n +greet <name> +says hello/);
    expect((await box.attempt("complete", "--", "gre")).stdout).toBe("words\ngreet\tsays hello\n");
    expect((await box.attempt("gret")).stderr).toContain("Did you mean greet?");
    expect((await box.attempt("greet", "Bob")).stdout).toBe("Hello, Bob\n");

    await box.tau("kit", "remove", "test.greeter");
    expect((await box.attempt("greet", "Ada")).code).toBe(2);
  },
);

journey(
  "a kit's CLI part is loaded only for its own commands, and a broken one leaves Tau's commands working",
  async ({ box }) => {
    await installKit(
      box,
      "broken",
      { "cli.ts": `export default ({ command }) => command("quit");` },
      { commands: ["run"] },
    );

    expect((await box.attempt("kit", "list")).stderr).toBe("");
    expect(await box.attempt("run", "Hello")).toMatchObject({
      code: 0,
      stderr: expect.stringContaining(
        'The extension test.broken could not add its commands. Its manifest does not list "quit" under "commands".',
      ),
    });
  },
);

journey("the commands of a project's own kit exist only in that project", async ({ box }) => {
  const cli = `export default ({ command }) => command("hello").action(() => console.log("Hello"));`;
  writeKit(box, "local", { "cli.ts": cli }, { commands: ["hello"] }, join(box.project, ".tau", "kits"));
  await box.tau("kit", "grant", "--yes", "test.local");

  expect((await box.attempt("hello")).stdout).toBe("Hello\n");
  expect((await box.start(["hello"], { cwd: box.root }).ended).code).toBe(2);
});

journey("a manifest with a CLI part but no commands is refused", async ({ box }) => {
  const folder = writeKit(box, "half", { "cli.ts": "export default () => {};" });
  expect((await box.attempt("kit", "install", "--link", "--yes", folder)).stderr).toContain(
    "cli and commands must be given together",
  );
});
