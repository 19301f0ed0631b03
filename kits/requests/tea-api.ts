import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "tau/kit";
import { Folder } from "tau/kit/host";
import * as z from "zod/mini";
import { type Api, installed, maybe, type Ran, read, refused, signedOut, type Tools } from "./forge.ts";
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

/** Version 0.12 has no `--data`. It takes flat fields, and splits one at its commas unless it comes from a file. */
function sendAsFields(tools: Tools, argv: readonly string[], path: string, body: object): Promise<Ran | undefined> {
  return Folder.withTemporary("tea", async (folder) => {
    const fields = Object.entries(body).map(async ([name, value]) => {
      if (typeof value !== "string") throw new Refusal("invalid", "This needs a version of `tea` after 0.12.");
      await writeFile(join(folder, name), `${value}\n`);
      return `--Field=${name}=@${join(folder, name)}`;
    });
    return tools.run([...argv, ...(await Promise.all(fields)), path]);
  });
}

export async function teaApi(tools: Tools, host: string): Promise<Api> {
  const fitting = (await loginsOf(tools)).filter((one) => hostOf(one) === host || one.ssh_host === host);
  const chosen = fitting.find((one) => String(one.default) === "true") ?? fitting[0];
  if (!chosen) throw signedOut(host, REMEDY);
  return async (method, path, body) => {
    const { status, body: answer } = await tools.traffic.call(host, method, path, async (etag) => {
      const argv = ["tea", "api", `--login=${chosen.name}`, `--method=${method}`, "--include"];
      const options = [...(body ? ["--data=@-"] : []), ...(etag ? [`--header=If-None-Match: ${etag}`] : [])];
      let ran = await tools.run([...argv, ...options, path], { input: JSON.stringify(body) });
      if (body && ran?.stderr.includes("not defined: -data")) ran = await sendAsFields(tools, argv, path, body);
      // The program exits with 0 whatever the server answers.
      const { ok, stdout = "", stderr = "" } = ran ?? {};
      const reply = ok && replyIn(stderr.slice(stderr.indexOf("HTTP/")));
      if (!ran || !reply) throw refused(host, "", `\`tea api\` failed. ${installed(ran, "tea").stderr}`);
      return { ...reply, body: stdout };
    });
    if (status === 401) throw signedOut(host, REMEDY);
    if (status >= 300) throw new HttpError(status, refused(host, answer, `HTTP ${status}`));
    return answer;
  };
}
