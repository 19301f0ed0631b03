// The Android app's own socket classes, compiled and run on the JDK.
import { execFile, spawn } from "node:child_process";
import { globSync, mkdtempSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { inRoot } from "../../../.config/paths.ts";
import type { Computer, Lan } from "../../support/namespaces.ts";
import { program } from "../../support/programs.ts";
import type { ScratchCa } from "../../support/scratch-ca.ts";

const SOURCES = globSync(inRoot("actors/mobile/pinned-socket/android/**/*.java")).filter(
  (file) => !file.endsWith("Plugin.java"),
);
const QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"];

export type JavaSockets = Awaited<ReturnType<typeof startJavaSockets>>;

/** Gives the methods of the `PinnedSocket` plugin. Its sockets start on `phone`, whose system trusts only `ca`. */
export async function startJavaSockets(lan: Lan, phone: Computer, ca: ScratchCa) {
  const tool = (name: string) => join(dirname(realpathSync(program("javac"))), name);
  const run = (name: string, ...args: string[]) =>
    promisify(execFile)(tool(name), [...QUICK_START.map((flag) => `-J${flag}`), ...args], { env: {} });
  const folder = mkdtempSync(join(lan.folder, "java-"));
  const store = join(folder, "trusted");
  await Promise.all([
    run("javac", "-d", folder, ...SOURCES, inRoot("tests/system/mobile/SocketDriver.java")),
    run("keytool", "-importcert", "-noprompt", "-file", ca.path, "-keystore", store, "-storepass", "scratch"),
  ]);
  // No name resolves, so a host's `.local` address fails at once.
  const world = [
    "-Djdk.net.hosts.file=/dev/null",
    `-Djavax.net.ssl.trustStore=${store}`,
    "-Djavax.net.ssl.trustStorePassword=scratch",
  ];
  const [command, ...args] = [...phone.prefix, tool("java"), ...QUICK_START, ...world, "-cp", folder, "SocketDriver"];
  const child = spawn(command!, args, { env: {}, stdio: ["pipe", "pipe", "inherit"] });
  lan.defer(() => child.kill());
  child.stdin.on("error", () => {});

  const listeners = new Set<(event: Record<string, string>) => void>();
  const sends: PromiseWithResolvers<void>[] = [];
  createInterface({ input: child.stdout }).on("line", (line) => {
    const fields = line.split("\t");
    const event = Object.fromEntries(fields.flatMap((name, at) => (at % 2 ? [] : [[name, fields[at + 1]!]])));
    if (!event.answers) for (const listener of listeners) listener(event);
    else if (event.failure) sends[Number(event.answers)]!.reject(new Error(event.failure));
    else sends[Number(event.answers)]!.resolve();
  });
  const call = (...fields: unknown[]) => void child.stdin.write(`${fields.join("\t")}\n`);
  return {
    listeners,
    methods: {
      open: ({ id, url, keyName, pin, timeoutMs, maxBytes }: any) =>
        call("open", id, url, keyName, pin, timeoutMs, maxBytes),
      send({ id, data }: any) {
        call("send", id, data, sends.push(Promise.withResolvers()) - 1);
        return sends.at(-1)!.promise;
      },
      close: ({ id }: any) => call("close", id),
      closeAll: () => call("closeAll"),
    },
  };
}
