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

  const load = async (
    key: string,
    cwd: string,
    thread?: string,
    forMise?: Found,
    forDirenv?: Found,
  ): Promise<Variables> => {
    // Both tools run files of the project, which a sandboxed agent can write.
    const sandbox = thread && (await peer.ask(services, "sandbox", { cwd, thread }));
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
        (await read(new Tool(sandbox ? [sandbox, path] : [path], env, signal)).catch(
          logged(`The variables of ${name} could not be read`),
        )) ?? {}
      );
    };
    const trustsProject = (): Promise<boolean> => peer.ask(services, "is-trusted", { cwd });
    const mise = forMise ? await fromTool("mise", {}, (tool) => miseVariables(tool, forMise, trustsProject)) : {};
    const last = loaded.get(key);
    const before = last && isDeepStrictEqual(last.mise, mise) ? last.direnv : {};
    const direnv = forDirenv ? await fromTool("direnv", mise, (tool) => direnvVariables(tool, forDirenv, before)) : {};
    loaded.delete(key);
    loaded.set(key, { mise, direnv });
    for (const oldest of loaded.keys()) if (loaded.size > REMEMBERED_FOLDERS) loaded.delete(oldest);
    return { ...mise, ...direnv };
  };

  return [
    variables.of(async (cwd, thread) => {
      const [forMise, forDirenv] = [findFiles(cwd, MISE_FILES), findFiles(cwd, DIRENV_FILES)];
      if (!forMise && !forDirenv) return {};
      // What a sandboxed agent may have written must not reach programs outside its sandbox.
      if (!thread && (await peer.ask(services, "sandbox", { cwd: checkoutAround(cwd) }))) return {};
      const key = JSON.stringify([cwd, thread]);
      const running = loading.get(key) ?? load(key, cwd, thread, forMise, forDirenv).finally(() => loading.delete(key));
      loading.set(key, running);
      return running;
    }),
  ];
}) satisfies HostPart;
