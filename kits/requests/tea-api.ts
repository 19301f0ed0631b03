import * as z from "zod/mini";
import { type Api, installed, maybe, read, refused, signedOut, type Tools } from "./forge.ts";
import { HttpError, replyIn } from "./http.ts";

export const REMEDY = "Run `tea login add`.";
/** The longest page that a server gives by default. */
export const PAGE = 50;

const login = z.object({ name: z.string(), url: z.string(), ssh_host: maybe, default: z.unknown() });

export const hostOf = ({ url }: { url: string }): string => new URL(url).hostname;

export async function loginsOf(tools: Tools): Promise<z.infer<typeof login>[]> {
  const { ok, stdout, stderr } = installed(await tools.run(["tea", "logins", "list", "--output=json"]), "tea");
  if (!ok) throw refused("tea", "", stderr || stdout);
  return read(z.array(login), stdout);
}

export async function teaApi(tools: Tools, host: string): Promise<Api> {
  const fitting = (await loginsOf(tools)).filter((one) => hostOf(one) === host || one.ssh_host === host);
  const chosen = fitting.find((one) => String(one.default) === "true") ?? fitting[0];
  if (!chosen) throw signedOut(host, REMEDY);
  return async (method, path, body) => {
    const { status, body: answer } = await tools.traffic.call(host, method, path, async (etag) => {
      const options = [`--login=${chosen.name}`, `--method=${method}`, "--include", ...(body ? ["--data=@-"] : [])];
      const argv = ["tea", "api", ...options, ...(etag ? [`--header=If-None-Match: ${etag}`] : []), path];
      const ran = await tools.run(argv, { input: JSON.stringify(body) });
      // The program exits with 0 whatever the server answers.
      const reply = ran?.ok && replyIn(ran.stderr.slice(ran.stderr.indexOf("HTTP/")));
      if (!reply) throw refused(host, "", `\`tea api\` failed. ${installed(ran, "tea").stderr}`);
      return { ...reply, body: ran.stdout };
    });
    if (status === 401) throw signedOut(host, REMEDY);
    if (status >= 300) throw new HttpError(status, refused(host, answer, `HTTP ${status}`));
    return answer;
  };
}
