import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { counted, messageOf, Refusal } from "tau/kit";
import { actors, type HostPart, serve } from "tau/kit/host";
import type { Peer } from "../common/api.ts";
import { installedRuntimes, type Runtime, withSetup } from "./places.ts";
import { type Finding, type Server, type Servers, type Target, worker } from "./protocol.ts";
import { summaryOf, withoutSecrets } from "./secrets.ts";
import { type Entry, type Place, type Setup, writable } from "./setup.ts";
import { SignIns } from "./sign-ins.ts";

const SIGN_IN_DEADLINE_MS = 5 * 60_000;
const REMEDY = "Open Settings → MCP and skills, or enter /mcp.";

function ownFirst(a: Pick<Server, "name" | "scope">, b: Pick<Server, "name" | "scope">): number {
  return Number(a.scope === "other") - Number(b.scope === "other") || a.name.localeCompare(b.name);
}

/** Runs work whose error may repeat what is in these entries. */
async function masking<Result>(configs: unknown[], { env }: Place, work: Promise<Result>): Promise<Result> {
  try {
    return await work;
  } catch (error) {
    throw new Refusal("failed", withoutSecrets(messageOf(error), configs, env));
  }
}

async function serversOf(setup: Setup, place: Place, connect: boolean): Promise<Servers> {
  const listed = await setup.list();
  const configs = listed.entries.map(({ config }) => config);
  const { entries, problems } = connect ? await masking(configs, place, setup.check(listed)) : listed;
  const servers = entries.map(({ config, note, ...entry }): Server => ({
    ...entry,
    summary: summaryOf(config),
    note: note && entry.state === "failed" ? withoutSecrets(note, [config], place.env) : note,
  }));
  return { servers: servers.toSorted(ownFirst), problems, trusted: place.trusted };
}

async function findingsOf(peer: Peer, { id, label }: Runtime, project: string): Promise<Finding[]> {
  const subject = `${label}'s MCP servers`;
  const { servers, problems } = await withSetup(peer, { runtime: id, project }, async (setup, place) => {
    const listed = await serversOf(setup, place, false);
    return listed.servers.some(({ state }) => state === "unchecked") ? serversOf(setup, place, true) : listed;
  }).catch((error: unknown) => ({ servers: [], problems: [`They could not be checked: ${messageOf(error)}`] }));
  const finding = (level: Finding["level"], text: string): Finding => ({ subject, level, text, remedy: REMEDY });
  const connected = servers.filter(({ state }) => state === "connected");
  return [
    ...problems.map((problem) => finding("warning", problem)),
    ...servers.flatMap(({ name, state, note = "" }) => {
      if (state === "failed") return finding("fault", `${name} does not start: ${note.replaceAll(/\s+/g, " ")}`);
      return state === "needs-sign-in" ? finding("warning", `${name} needs a sign-in`) : [];
    }),
    ...(connected.length > 0
      ? [{ subject, level: "ok" as const, text: `${counted(connected.length, "server")} connected` }]
      : []),
  ];
}

function requireTrust({ project, trusted }: Place): void {
  if (project !== undefined && !trusted) throw new Refusal("forbidden", "Trust this project first.");
}

export default (({ peer }) => {
  const signIns = new SignIns();
  const withEntry = (
    target: Target & { name: string },
    work: (setup: Setup, entry: Entry) => Promise<void>,
    limit?: AbortSignal,
  ): Promise<void> =>
    withSetup(
      peer,
      target,
      async (setup, place) => {
        const find = ({ entries }: { entries: Entry[] }) =>
          entries.find(({ name, state }) => name === target.name && state !== "untrusted");
        const listed = await setup.list();
        const configs = listed.entries.map(({ config }) => config);
        // A plugin's server is known only to the running agent.
        const entry = find(listed) ?? find(await masking(configs, place, setup.check(listed)));
        if (!entry) throw new Refusal("not-found", `${place.label} has no server named ${target.name} here.`);
        await masking([entry.config, ...configs], place, work(setup, entry));
      },
      limit,
    );
  const refuse = (what: string): never => {
    throw new Refusal("forbidden", `This server cannot be ${what} here.`);
  };

  const served = serve(worker.protocol, {
    servers: (target) => withSetup(peer, target, (setup, place) => serversOf(setup, place, target.connect)),
    "add-server": ({ name, server, ...target }) =>
      withSetup(peer, target, async (setup, place) => {
        requireTrust(place);
        if (!/^[a-z\d][\w-]{0,63}$/i.test(name))
          throw new Refusal("invalid", "A server's name has up to 64 letters, digits, hyphens and underscores.");
        if (name === "tau") throw new Refusal("invalid", "The name tau is reserved for Tau's own tools.");
        if ("url" in server && !/^https?:$/.test(URL.parse(server.url)?.protocol ?? ""))
          throw new Refusal("invalid", "The address must start with https:// or http://.");
        const { entries, problems } = await setup.list();
        if (problems[0]) throw new Refusal("invalid", problems[0]);
        // Agents turn hyphens into underscores in the names of tools.
        const twin = entries.find((entry) => entry.name.replaceAll("-", "_") === name.replaceAll("-", "_"));
        if (twin) throw new Refusal("invalid", `${place.label} already has a server named ${twin.name}.`);
        await masking([server], place, setup.add(name, server));
      }),
    "switch-server": (target) =>
      withEntry(target, (setup, entry) => (entry.canSwitch ? setup.switch(entry, target.on) : refuse("switched"))),
    "remove-server": (target) =>
      withEntry(target, (setup, entry) => (entry.canRemove ? setup.remove(entry) : refuse("removed"))),

    skills: (target) => withSetup(peer, target, async (setup) => (await setup.skills()).toSorted(ownFirst)),
    "add-skill": ({ name, description, instructions, ...target }) =>
      withSetup(peer, target, async (setup, place) => {
        requireTrust(place);
        if (!/^[a-z\d]+(-[a-z\d]+)*$/.test(name) || name.length > 64)
          throw new Refusal("invalid", "A skill's name has up to 64 lower-case letters, digits and hyphens.");
        if (description.trim() === "" || description.length > 1024)
          throw new Refusal("invalid", "Describe when the agent should use the skill, in up to 1,024 characters.");
        const folder = writable(place, join(setup.skillsFolder, name));
        if (existsSync(folder)) throw new Refusal("invalid", `${folder} already exists.`);
        await mkdir(folder, { recursive: true });
        const head = `name: ${JSON.stringify(name)}\ndescription: ${JSON.stringify(description.trim())}`;
        await writeFile(join(folder, "SKILL.md"), `---\n${head}\n---\n\n${instructions.trim()}\n`, { flag: "wx" });
      }),
    "switch-skill": ({ path, on, ...target }) =>
      withSetup(peer, target, async (setup) => {
        const skill = (await setup.skills()).find((other) => other.path === path);
        if (!skill) throw new Refusal("not-found", "That skill no longer exists.");
        await setup.switchSkill(skill, on);
      }),

    "start-sign-in": (target) =>
      signIns.start(target.attempt, (show, cancelled) => {
        const limit = AbortSignal.any([cancelled, AbortSignal.timeout(SIGN_IN_DEADLINE_MS)]);
        return withEntry(target, (setup, entry) => setup.signIn(entry, show), limit);
      }),
    "await-sign-in": ({ attempt }) => signIns.ended(attempt),
    "finish-sign-in": ({ attempt, address }) => signIns.finish(attempt, address),
    "close-sign-in": ({ attempt }) => signIns.close(attempt),

    async examine({ cwd }) {
      const runtimes = await installedRuntimes(peer);
      return (await Promise.all(runtimes.map((runtime) => findingsOf(peer, runtime, cwd)))).flat();
    },
  });
  return [actors.of(() => served)];
}) satisfies HostPart;
