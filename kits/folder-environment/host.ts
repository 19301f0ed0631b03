import { isDeepStrictEqual } from "node:util";
import { type HostPart, services, variables } from "tau/kit/host";
import { DIRENV_FILES, direnvVariables } from "./direnv.ts";
import { checkoutAround, findFiles, type Found } from "./folders.ts";
import { MISE_FILES, miseVariables } from "./mise.ts";
import { Tool, type Variables } from "./tool.ts";

const REMEMBERED_FOLDERS = 100;

export default (({ peer, signal, logged }) => {
  /** What direnv last set in each folder, and what mise had set before it. */
  const loaded = new Map<string, { mise: Variables; direnv: Variables }>();
  const loading = new Map<string, Promise<Variables>>();

  const load = async (cwd: string, forMise?: Found, forDirenv?: Found): Promise<Variables> => {
    const login = await peer.ask(services, "environment", {});
    const fromTool = async (
      name: string,
      changes: Variables,
      read: (tool: Tool) => Promise<Variables>,
    ): Promise<Variables> => {
      const path = await peer.ask(services, "find-command", { name });
      if (!path) return {};
      const env = { ...login, ...(changes as NodeJS.ProcessEnv) };
      return (
        (await read(new Tool(path, env, signal)).catch(logged(`The variables of ${name} could not be read`))) ?? {}
      );
    };
    const trustsProject = (): Promise<boolean> => peer.ask(services, "is-trusted", { cwd });
    const mise = forMise ? await fromTool("mise", {}, (tool) => miseVariables(tool, forMise, trustsProject)) : {};
    const last = loaded.get(cwd);
    const before = last && isDeepStrictEqual(last.mise, mise) ? last.direnv : {};
    const direnv = forDirenv ? await fromTool("direnv", mise, (tool) => direnvVariables(tool, forDirenv, before)) : {};
    loaded.delete(cwd);
    loaded.set(cwd, { mise, direnv });
    for (const oldest of loaded.keys()) if (loaded.size > REMEMBERED_FOLDERS) loaded.delete(oldest);
    return { ...mise, ...direnv };
  };

  return [
    variables.of(async (cwd) => {
      const [forMise, forDirenv] = [findFiles(cwd, MISE_FILES), findFiles(cwd, DIRENV_FILES)];
      if (!forMise && !forDirenv) return {};
      // A sandboxed agent can write the files that these tools read and run, and they would run outside its sandbox.
      if (await peer.ask(services, "sandbox", { cwd: checkoutAround(cwd) })) return {};
      const running = loading.get(cwd) ?? load(cwd, forMise, forDirenv).finally(() => loading.delete(cwd));
      loading.set(cwd, running);
      return running;
    }),
  ];
}) satisfies HostPart;
