import { modelsOf, readOnce, Refusal } from "tau/kit";
import { type Cli, settingsOf } from "tau/kit/cli";
import type { Peer } from "../common/api.ts";
import { type FallbackEntry, fallbacks, KIT } from "./protocol.ts";

interface Options {
  readonly fallback?: string[] | false;
  readonly resumeAtReset?: boolean;
  readonly json?: boolean;
}

/** A model's id can hold a colon too, but only after the slash that ends its provider. */
async function entryOf(peer: Peer, given: string): Promise<FallbackEntry> {
  const [, runtime = "pi", model] = /^([^/:]+)(?::(.+))?$/.exec(given) ?? [given, undefined, given];
  const { models, problem } = await peer.ask(modelsOf(runtime), "refresh", {});
  if (model !== undefined && !problem && !models.some(({ key }) => key === model))
    throw new Refusal("invalid", `There is no model ${given}. \`tau models\` lists them.`);
  return { runtime, model };
}

export default function addCommands(cli: Cli): void {
  cli
    .command("limits")
    .helpGroup("Agents:")
    .description("show or set how unattended work goes on at a usage limit")
    .option(
      "--fallback <model>",
      "replace the list of models to go on with: PROVIDER/ID for Pi, AGENT, or AGENT:PROVIDER/ID; repeatable",
      (model: string, earlier: Options["fallback"]) => [...(earlier || []), model],
    )
    .option("--no-fallback", "empty that list")
    .option("--resume-at-reset", "if no other model can take over, resume when the limit resets")
    .option("--no-resume-at-reset", "leave the thread limited instead")
    .option("--json", "print { fallbacks: [{ runtime, model }], resumeAtReset }")
    .action(async ({ fallback, resumeAtReset, json }: Options) => {
      const peer = await cli.reach();
      const { files } = await readOnce(peer, settingsOf());
      const stored = files.find(({ owner }) => owner === "tau")?.values.kitSettings as
        | Record<string, unknown>
        | undefined;
      const settingOf = async (name: string, value: unknown): Promise<unknown> => {
        const entry = `${KIT}/${name}`;
        if (value === undefined) return stored?.[entry];
        await peer.ask(settingsOf(), "set", { level: "host", key: "kitSettings", entry, value });
        return value;
      };
      const entries = await Promise.all((fallback || []).map((given) => entryOf(peer, given)));
      const given = fallback === undefined ? undefined : Refusal.unlessValid(fallbacks, entries, "--fallback");
      const listed = Refusal.unlessValid(fallbacks, await settingOf("fallbacks", given), `${KIT}/fallbacks`);
      const resumes = (await settingOf("resumeAtReset", resumeAtReset)) !== false;
      if (json) return cli.printJson({ fallbacks: listed, resumeAtReset: resumes });
      const steps = listed.map(({ runtime, model = "its default model" }) => `Go on with ${runtime} and ${model}`);
      steps.push(resumes ? "Resume at the reset" : "Wait for you");
      for (const [at, step] of steps.entries()) cli.print(cli.oneLine(`${at + 1}. ${step}`));
    });
}
