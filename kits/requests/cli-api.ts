// `gh` and `glab` have the same `api` and `auth status` commands.
import * as z from "zod/mini";
import { type Api, installed, type Ran, read, refused, signedOut, type Target, type Tools } from "./forge.ts";
import { allPages, HttpError, replyIn } from "./http.ts";

const PAGE = 100;

export interface Cli {
  readonly program: string;
  readonly publicHost: string;
  /** The variables that hold a token for no host in particular. */
  readonly tokens: readonly string[];
  /** The host that those are meant for. */
  tokenHost(env: NodeJS.ProcessEnv): string | undefined;
}

export async function cliLogins(tools: Tools, argv: readonly [string, ...string[]]): Promise<string[]> {
  const { stdout, stderr } = installed(await tools.run(argv), argv[0]);
  return [...new Set((stdout + stderr).match(/(?<=Logged in to )\S+/g))];
}

export async function cliApi(tools: Tools, cli: Cli, { host, named }: Target): Promise<Api> {
  const { program } = cli;
  const noLogin = signedOut(host, `Run \`${program} auth login --hostname ${host}\`.`);
  // Any repository can name any host, and both programs would hand it those tokens.
  const meant = cli.tokenHost(tools.env)?.replaceAll(/^\w+:\/\/|[:/].*/g, "");
  const vouched = meant ? host === meant : named;
  const env = vouched ? {} : Object.fromEntries(cli.tokens.map((name) => [name, undefined]));
  if (!vouched && !named && host !== cli.publicHost) {
    const ran = installed(await tools.run([program, "auth", "status", `--hostname=${host}`], { env }), program);
    if (/not logged into|not been authenticated|No GitLab instances/.test(ran.stdout + ran.stderr)) throw noLogin;
    if (!ran.ok)
      throw refused(
        host,
        "",
        `The server cannot be reached, or your sign-in has expired. See \`${program} auth status\`.`,
      );
  }
  const run = async (args: string[], input: string): Promise<Ran> => {
    const ran = installed(await tools.run([program, "api", ...args], { input, env }), program);
    // Newer versions of `gh` refuse to print a log with colours unless they get an option that older ones lack.
    const needed = /--allow-escape-sequences/.exec(ran.stderr)?.[0];
    return needed && !args.includes(needed) ? run([needed, ...args], input) : ran;
  };
  return async (method, path, body) => {
    const { status, body: answer } = await tools.traffic.call(host, method, path, async (etag) => {
      const sending = body ? ["--header=Content-Type: application/json", "--input=-"] : [];
      const condition = etag ? [`--header=If-None-Match: ${etag}`] : [];
      const args = [`--hostname=${host}`, `--method=${method}`, "--include", ...sending, ...condition, path];
      const { ok, stdout, stderr } = await run(args, JSON.stringify(body));
      const reply = replyIn(stdout);
      // GraphQL reports its errors with the status 200.
      if (reply && (ok || reply.status >= 300)) return reply;
      throw /auth login|Unauthenticated/.test(stderr) ? noLogin : refused(host, reply?.body ?? "", stderr);
    });
    if (status < 300) return answer;
    if (status === 401) throw noLogin;
    // A private repository looks like this to someone who is signed out.
    const unseen = `The repository was not found. Check the remote, and \`${program} auth status\`.`;
    throw new HttpError(status, status === 404 ? refused(host, "", unseen) : refused(host, answer, `HTTP ${status}`));
  };
}

/** Reads every page of a list, which is the whole answer or else its field `within`. */
export function listAt<Item>(api: Api, path: string, item: z.ZodMiniType<Item>, within?: string): Promise<Item[]> {
  return allPages(PAGE, async (page) => {
    const answer = api("GET", `${path}${path.includes("?") ? "&" : "?"}per_page=${PAGE}&page=${page}`);
    if (within === undefined) return read(z.array(item), answer);
    return (await read(z.object({ [within]: z.array(item) }), answer))[within] ?? [];
  });
}
