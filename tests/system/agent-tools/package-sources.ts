// A tiny agent, a registry on loopback that has it, and a script in Homebrew's place. npm is the real one.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import type { Sandbox } from "../../support/sandbox.ts";

/** The agent stands in for this runtime's program, under the names in its manifest. */
export const [RUNTIME, LABEL, PACKAGE, FORMULA] = ["gemini", "Gemini CLI", "@google/gemini-cli", "gemini-cli"];

/** It speaks ACP, and answers with its version once the scripted model has. */
const agent = (version: string, model: string): string => `#!/usr/bin/env node
if (process.argv.includes("--version")) console.log("tiny ${version}"), process.exit();
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const answers = {
  initialize: () => ({ protocolVersion: 1, agentInfo: { name: "tiny", version: "${version}" }, agentCapabilities: { sessionCapabilities: { resume: {} } } }),
  "session/new": () => ({ sessionId: "s", models: { currentModelId: "m", availableModels: [{ modelId: "m", name: "Model of ${version}" }] } }),
  async "session/prompt"({ prompt }) {
    const body = JSON.stringify({ model: "first", stream: true, messages: [{ role: "user", content: prompt.at(-1).text }] });
    await (await fetch("${model}/chat/completions", { method: "POST", body })).text();
    const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text: "Answered by ${version}" } };
    send({ method: "session/update", params: { sessionId: "s", update } });
    return { stopReason: "end_turn" };
  },
};
require("node:readline").createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) send({ id, result: (await answers[method]?.(params)) ?? {} });
});`;

const brew = (prefix: string): string => `#!/bin/sh
cd "${prefix}" && echo "$*" >> calls && newest=$(cat newest)
case $1 in
  info) echo '{"formulae":[{"versions":{"stable":"'$newest'"}}],"casks":[]}' ;;
  uninstall) rm -r Cellar bin/tiny-agent ;;
  upgrade | reinstall)
    keg=Cellar/${FORMULA}/$newest
    rm -rf Cellar && mkdir -p $keg && cp bottle $keg/tiny-agent && ln -sf ../$keg/tiny-agent bin/tiny-agent ;;
esac`;

export class PackageSources {
  readonly prefix: string;
  readonly requests: string[] = [];
  /** Called for each download. The file is sent once this has settled, unless it gives `false`. */
  beforeDownload: () => unknown = () => {};
  readonly #box: Sandbox;
  readonly #homebrew: string;
  #newest = { version: "", tarball: Buffer.alloc(0) };

  constructor(box: Sandbox) {
    this.#box = box;
    this.prefix = join(box.home, "npm global");
    this.#homebrew = join(box.home, "homebrew");
  }

  async open(): Promise<this> {
    const box = this.#box;
    const registry = createServer(({ url = "", headers }, response) => {
      this.requests.push(url);
      const { version, tarball } = this.#newest;
      if (url.endsWith(".tgz"))
        return void Promise.resolve(this.beforeDownload()).then((sends) =>
          sends === false ? response.writeHead(403).end() : response.end(tarball),
        );
      const dist = { tarball: `http://${headers.host}/tiny-${version}.tgz` };
      const versions = { [version]: { ...this.#packageJson(version), dist } };
      response.end(JSON.stringify({ name: PACKAGE, "dist-tags": { latest: version }, versions }));
    });
    await once(registry.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => registry.close().closeAllConnections());
    const address = `http://127.0.0.1:${(registry.address() as AddressInfo).port}/`;
    box.write(
      join(box.home, ".npmrc"),
      `registry=${address}\nprefix=${join(box.home, "npm default")}\nupdate-notifier=false\naudit=false\nfetch-retries=0\n`,
    );
    const npm = dirname(execFileSync("which", ["npm"], { encoding: "utf8" }).trim());
    const bins = [this.prefix, this.#homebrew, join(box.home, "npm default")].map((prefix) => join(prefix, "bin"));
    const path = [...bins, box.env.PATH, npm].join(":");
    box.write(join(box.home, ".profile"), `export PATH="${path}"\n`);
    // A name that no program of this machine has.
    Object.assign(box.env, { PATH: path, TAU_GEMINI_COMMAND: "tiny-agent" });
    delete box.env.TAU_OFFLINE;
    return this;
  }

  publish(version: string): void {
    const folder = join(this.#box.root, "packed");
    this.#box.write(join(folder, "package/package.json"), this.#packageJson(version));
    this.#program(join(folder, "package/agent.js"), agent(version, this.#box.model.url));
    this.#newest = { version, tarball: execFileSync("tar", ["-cz", "-C", folder, "package"]) };
  }

  /** Into a prefix other than npm's default. */
  async installWithNpm(version: string): Promise<void> {
    this.publish(version);
    const { code, stderr } = await this.#box.spawn("npm", ["install", "-g", "--prefix", this.prefix, PACKAGE]).ended;
    if (code !== 0) throw new Error(stderr);
    this.requests.length = 0;
  }

  bottle(version: string): void {
    this.#box.write(join(this.#homebrew, "newest"), version);
    this.#program(join(this.#homebrew, "bottle"), agent(version, this.#box.model.url));
  }

  installWithBrew(version: string): void {
    this.bottle(version);
    this.#program(join(this.#homebrew, "bin/brew"), brew(this.#homebrew));
    execFileSync(join(this.#homebrew, "bin/brew"), ["reinstall"], { env: this.#box.env });
    this.#box.write(join(this.#homebrew, "calls"), "");
  }

  /** Besides `info`. */
  get brewCalls(): string[] {
    return readFileSync(join(this.#homebrew, "calls"), "utf8")
      .split("\n")
      .filter((call) => call && !call.startsWith("info"));
  }

  get hasBrewed(): boolean {
    return existsSync(join(this.#homebrew, "bin/tiny-agent"));
  }

  #packageJson(version: string): object {
    return { name: PACKAGE, version, bin: { "tiny-agent": "agent.js" } };
  }

  #program(path: string, text: string): void {
    this.#box.write(path, text);
    chmodSync(path, 0o755);
  }
}
