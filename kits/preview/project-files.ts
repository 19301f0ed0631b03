import { realpath, stat } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { basename, dirname, join, relative, sep } from "node:path";
import sirv from "sirv";
import { Refusal } from "tau/kit";
import { Folder } from "tau/kit/host";

export interface Folders {
  readonly cwd: string;
  /** Tau's own, in case it lies in `cwd`. */
  readonly state: string;
}

/** The real path of the file for an address's path. Hidden files hold a project's secrets, and are not served. */
export async function fileAt(pathname: string, { cwd, state }: Folders): Promise<string> {
  const missing = (): never => {
    throw new Refusal("not-found", `There is no file ${pathname.slice(1) || "index.html"} in ${cwd}.`);
  };
  const root = await realpath(cwd);
  const asked = await Promise.try(() => realpath(join(root, decodeURIComponent(pathname)))).catch(missing);
  const path = (await stat(asked)).isDirectory() ? await realpath(join(asked, "index.html")).catch(missing) : asked;
  // `node_modules/.pnpm` is where every package of such a project really lies.
  const names = relative(root, path).split(sep);
  const isHidden = names.some((name, at) => name.startsWith(".") && names[at - 1] !== "node_modules");
  const stateFolder = await realpath(state);
  const isInStateFolder = Folder.isWithin(path, stateFolder) && !Folder.isWithin(root, stateFolder);
  if (!Folder.isWithin(path, root) || isHidden || isInStateFolder)
    throw new Refusal("forbidden", `${pathname.slice(1)} is hidden or outside the project, so it is not served.`);
  // The file server would read a query there.
  return (await stat(path)).isFile() && !/[?#]/.test(basename(path)) ? path : missing();
}

export async function serveFile(request: IncomingMessage, response: ServerResponse, folders: Folders): Promise<void> {
  const { pathname, search } = new URL(request.url ?? "");
  // No other site that the page goes to may embed or frame them.
  response.setHeader("Cross-Origin-Resource-Policy", "same-origin");
  response.setHeader("Content-Security-Policy", "frame-ancestors 'self'");
  try {
    const path = await fileAt(pathname, folders);
    // Otherwise the index page's relative links would not lead into its folder.
    if (!pathname.endsWith("/") && (await stat(join(folders.cwd, decodeURIComponent(pathname)))).isDirectory())
      return void response.writeHead(302, { Location: `./${basename(pathname)}/${search}` }).end();
    request.url = `/${encodeURI(basename(path))}`;
    sirv(dirname(path), { dev: true, extensions: [] })(request, response);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    response.writeHead(error.code === "forbidden" ? 403 : 404, { "Content-Type": "text/plain; charset=utf-8" });
    response.end(error.message);
  }
}
