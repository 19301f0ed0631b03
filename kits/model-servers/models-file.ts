// The servers in Pi's models.json. An edit changes only the fields that the page has, and keeps the rest of the text.
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { messageOf, Refusal } from "tau/kit";
import { JsonFile } from "tau/kit/host";
import * as z from "zod/mini";
import { baseUrlOf, shownAddress } from "./address.ts";
import { asPiText } from "./api.ts";
import { api, type Connection, type EditedServer, type Server } from "./protocol.ts";

/** Pi offers a provider's models only if it has a key. */
const NO_KEY = "none";
const VARIABLE = /^\$(\w+|\{\w+\})$/;
const OWNER_ONLY = 0o600;

const entry = z.object({
  name: z.optional(z.string()),
  baseUrl: z.string(),
  api,
  apiKey: z.optional(z.string()),
  headers: z.optional(z.record(z.string(), z.string())),
  models: z.array(z.looseObject({ id: z.string(), type: z.optional(z.string()) })),
  modelOverrides: z.optional(z.record(z.string(), z.looseObject({}))),
});
type Entry = z.infer<typeof entry>;

/** `apiKey` and the headers' values are in the notation of models.json. */
export type Endpoint = Pick<Entry, "baseUrl" | "api" | "apiKey" | "headers">;

const isChatModel = ({ type = "chat" }: Entry["models"][number]): boolean => type === "chat";

function hasHeaders(server: Entry): boolean {
  return [server, ...server.models, ...Object.values(server.modelOverrides ?? {})].some((part) => "headers" in part);
}

/** A key is text, unless the whole of it is a variable. */
function escaped(key: string): string {
  return VARIABLE.test(key) ? key : asPiText(key);
}

export class ModelsFile {
  readonly #path: string;

  constructor(path: string) {
    this.#path = path;
  }

  /** Providers of other kinds, such as a proxy for a built-in one, are left out. */
  list(): Server[] {
    return Object.entries(this.#providers()).flatMap(([id, value]) => {
      const { data } = entry.safeParse(value);
      if (!data) return [];
      const { name = id, baseUrl, apiKey = NO_KEY, models } = data;
      const ids = models.filter(isChatModel).map((model) => model.id);
      return { id, name, api: data.api, address: shownAddress(baseUrl), hasKey: apiKey !== NO_KEY, models: ids };
    });
  }

  /** What a form describes, with the saved values that it was never shown. */
  endpointOf({ id, api: protocol, address, key }: Connection): Endpoint {
    const saved = id === undefined ? undefined : this.#saved(id);
    const isUnchanged = saved?.api === protocol && shownAddress(saved.baseUrl) === address;
    const baseUrl = isUnchanged ? saved.baseUrl : baseUrlOf(address, protocol);
    if (key !== undefined && !/^[ -~]*$/.test(key.trim()))
      throw new Refusal("invalid", "The key contains an invalid character. Copy it again.");
    const hasMoved = saved && URL.parse(saved.baseUrl)?.origin !== URL.parse(baseUrl)?.origin;
    if (saved && !isUnchanged && !hasMoved && shownAddress(saved.baseUrl) !== saved.baseUrl)
      throw new Refusal("invalid", `This server's address has a password or a query, so change it in ${this.#path}.`);
    if (hasMoved) {
      if (this.#signedIn().includes(id ?? ""))
        throw new Refusal("invalid", "Your sign-in to this provider belongs to the old address. Sign out of it first.");
      if (key === undefined && (saved.apiKey ?? NO_KEY) !== NO_KEY)
        throw new Refusal("invalid", "The saved key belongs to the old address. Enter a key again, or remove it.");
      if (hasHeaders(saved))
        throw new Refusal("invalid", `This server has custom headers, so change its address in ${this.#path}.`);
    }
    // Without any key in the file, Pi would use the variable of a built-in provider that has this id.
    const apiKey = key === undefined && saved && !hasMoved ? saved.apiKey : escaped(key?.trim() || NO_KEY);
    return { baseUrl, api: protocol, apiKey, headers: saved?.headers };
  }

  /** `reserved` are the ids of Pi's other providers. Taking one would send that provider's key to this server. */
  save(server: EditedServer, reserved: readonly string[]): void {
    const { baseUrl, apiKey } = this.endpointOf(server);
    if (server.models.length === 0) throw new Refusal("invalid", "Choose at least one model.");
    const saved = server.id === undefined ? undefined : this.#saved(server.id);
    const name = server.name.trim() || (URL.parse(baseUrl)?.host ?? "Server");
    const id = server.id ?? freeId(name, [...reserved, ...this.#signedIn(), ...Object.keys(this.#providers())]);
    const known = saved?.models ?? [];
    const unchosen = (server.shownModels ?? known.map((model) => model.id)).filter((shown) =>
      server.models.every((model) => model.id !== shown),
    );
    const kept = known.filter((model) => !isChatModel(model) || !unchosen.includes(model.id));
    const added = server.models
      .filter((model) => !known.some((other) => isChatModel(other) && other.id === model.id))
      .map(({ images, ...model }) => ({ ...model, input: images ? ["text", "image"] : undefined }));
    const wanted = { name, baseUrl, api: server.api, apiKey, models: [...kept, ...added] };
    const before: Record<string, unknown> = saved ? { name: id, ...saved } : {};
    const changed = Object.entries(wanted).filter(([field, value]) => !isDeepStrictEqual(value, before[field]));
    this.#edit(
      (text) =>
        changed.reduce((edited, [field, value]) => JsonFile.setIn(edited, ["providers", id, field], value), text),
      server.key ? OWNER_ONLY : undefined,
    );
  }

  remove(id: string): void {
    this.#saved(id);
    const isLast = Object.keys(this.#providers()).length === 1;
    // Pi refuses a file without `providers`.
    this.#edit((text) =>
      isLast ? JsonFile.setIn(text, ["providers"], {}) : JsonFile.removeIn(text, ["providers", id]),
    );
  }

  #saved(id: string): Entry {
    const { data } = entry.safeParse(this.#providers()[id]);
    if (!data) throw new Refusal("not-found", `${this.#path} no longer has the server ${id}.`);
    return data;
  }

  /** The providers with a credential in auth.json, which Pi prefers to the key in this file. */
  #signedIn(): string[] {
    const path = join(dirname(this.#path), "auth.json");
    try {
      return Object.keys(JsonFile.read(path, "json"));
    } catch (error) {
      throw new Refusal("invalid", `${path} cannot be read: ${messageOf(error)}.`);
    }
  }

  #providers(): Record<string, unknown> {
    try {
      const { providers = {} } = JsonFile.read(this.#path, "jsonc");
      const { data } = z.record(z.string(), z.unknown()).safeParse(providers);
      if (!data) throw new Error('"providers" must be an object');
      return data;
    } catch (error) {
      throw new Refusal("invalid", `${this.#path} cannot be read: ${messageOf(error)}.`);
    }
  }

  #edit(edit: (text: string) => string, mode?: number): void {
    try {
      JsonFile.edit(this.#path, "jsonc", edit, mode);
    } catch (error) {
      throw new Refusal("failed", `${this.#path} was not changed: ${messageOf(error)}.`);
    }
  }
}

function freeId(name: string, taken: readonly string[]): string {
  const stem =
    name
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.join("-")
      .slice(0, 40) ?? "server";
  let id = stem;
  for (let copy = 2; taken.includes(id); copy++) id = `${stem}-${copy}`;
  return id;
}
