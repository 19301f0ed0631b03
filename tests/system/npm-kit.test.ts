import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { journey } from "../support/journey.ts";
import { hostPart, resultOf, use, writeKit } from "../support/kits.ts";

journey(
  "npm installs a kit and its dependencies, from a registry or for a local folder, and runs none of their scripts",
  async ({ box }) => {
    const ran = join(box.root, "ran");
    const scripts = Object.fromEntries(
      ["preinstall", "install", "postinstall", "prepare"].map((name) => [name, `touch ${ran}`]),
    );
    const kitFiles = (json: object) => ({
      "package.json": JSON.stringify({ version: "1.0.0", scripts, ...json }),
      "host.ts": hostPart(`tool("greet", () => greeting)`, `import greeting from "greeting";`),
    });
    const packed = new Map<string, { json: object; tarball: Buffer }>();
    const publish = (name: string, json: object, folder: string) =>
      packed.set(name, {
        json: { name, version: "1.0.0", scripts, ...json },
        tarball: execFileSync("tar", ["-cz", "-C", dirname(folder), "package"]),
      });
    const library = join(box.root, "library/package");
    box.write(join(library, "package.json"), { name: "greeting", version: "1.0.0", scripts });
    box.write(join(library, "index.js"), 'module.exports = "Hello from a dependency";');
    publish("greeting", {}, library);
    const uses = { name: "greeter", dependencies: { greeting: "^1.0.0" } };
    publish(
      "greeter",
      uses,
      writeKit(
        box,
        "package",
        kitFiles(uses),
        { id: "test.greeter", permissions: ["tools"] },
        join(box.root, "greeter"),
      ),
    );

    const registry = createServer(({ url = "", headers }, response) => {
      const [, name = "", file] = url.split("/");
      const found = packed.get(name);
      if (!found) return void response.writeHead(404).end("{}");
      const dist = { tarball: `http://${headers.host}/${name}/package.tgz` };
      response.end(
        file
          ? found.tarball
          : JSON.stringify({ name, "dist-tags": { latest: "1.0.0" }, versions: { "1.0.0": { ...found.json, dist } } }),
      );
    });
    await once(registry.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void registry.close());
    box.write(
      join(box.home, ".npmrc"),
      `registry=http://127.0.0.1:${(registry.address() as AddressInfo).port}/\nupdate-notifier=false\n`,
    );
    box.env.PATH += `:${dirname(execFileSync("which", ["npm"], { encoding: "utf8" }).trim())}`;

    expect(await box.tau("kit", "install", "--yes", "greeter@1")).toBe("test.greeter is on.");
    expect(await resultOf(box, use("greet"))).toBe("Hello from a dependency");
    await box.tau("kit", "remove", "test.greeter");
    await box.tau("kit", "install", "--yes", writeKit(box, "local", kitFiles(uses), { permissions: ["tools"] }));
    expect(await resultOf(box, use("greet", { again: true }))).toBe("Hello from a dependency");

    expect((await box.attempt("kit", "install", "no-such-kit")).stderr).toMatch(
      /no-such-kit was not installed\. npm failed: .*404/,
    );
    for (const step of ["init -q", "add .", "commit -qm Start"]) box.git("-C", library, ...step.split(" "));
    const fromGit = writeKit(box, "gitty", kitFiles({ dependencies: { greeting: `git+file://${library}` } }));
    expect((await box.attempt("kit", "install", fromGit)).stderr).toContain("was not installed");
    expect(existsSync(ran)).toBe(false);
  },
);
