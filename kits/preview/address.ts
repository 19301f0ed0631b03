import { existsSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { Refusal } from "tau/kit";

/** Where the proxy serves the thread's folder. The browser itself never opens a `file:` address. */
export const FILES_ORIGIN = "http://files.tau.localhost";

const HOST_AND_PORT = /^([\w.-]+|\[[\da-f:.]+\]):\d+([/?#]|$)/i;
const SCHEME = /^[a-z][a-z\d+.-]+:/i;
const LOCAL = /^(([\w.-]+\.)?localhost|\d+(\.\d+){3}|\[[\da-f:.]+\])([/?#]|$)/i;
const PATH = /^([./\\]|[a-z]:[/\\])|^[^/]*\.(html?|svg)$/i;

function parsed(text: string, given: string): URL {
  const url = URL.parse(text);
  if (!url) throw new Refusal("invalid", `${given.slice(0, 200)} is neither an address nor a file of this project.`);
  return url;
}

function ofFile(path: string, rest: string, cwd: string): string {
  const inside = relative(cwd, resolve(cwd, path));
  if (inside.split(sep)[0] === ".." || isAbsolute(inside))
    throw new Refusal("forbidden", `Preview cannot open ${path}, because it is outside ${cwd}.`);
  return new URL(`/${inside.split(sep).map(encodeURIComponent).join("/")}${rest}`, FILES_ORIGIN).href;
}

/** The http or https address for what a user or a model has typed. */
export function addressOf(given: string, cwd: string): string {
  const text = given.trim();
  if (text === "") throw new Refusal("invalid", "The address is empty.");
  if (/^:?\d{2,5}$/.test(text)) return parsed(`http://localhost:${text.replace(":", "")}`, given).href;
  if (HOST_AND_PORT.test(text) || LOCAL.test(text)) {
    const plain = parsed(`http://${text}`, given);
    return plain.port === "443" ? parsed(`https://${text}`, given).href : plain.href;
  }
  if (SCHEME.test(text)) {
    const url = parsed(text, given);
    if (url.protocol === "file:" && url.host === "") return ofFile(fileURLToPath(url), url.search + url.hash, cwd);
    if (url.protocol === "http:" || url.protocol === "https:") return url.href;
    throw new Refusal("forbidden", `Preview can open http, https and project files, but not ${url.protocol}`);
  }
  const [, path = "", rest = ""] = /^([^?#]*)(.*)$/s.exec(text) ?? [];
  const isHostName = /^[^/\s]+\.[^/\s]+(\/|$)/.test(path) && !PATH.test(path) && !existsSync(resolve(cwd, path));
  return isHostName ? parsed(`https://${text}`, given).href : ofFile(path, rest, cwd);
}
