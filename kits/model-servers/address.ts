import { Refusal } from "tau/kit";
import { isLoopbackName } from "../common/protocol.ts";
import type { Api } from "./protocol.ts";

/** Turns an address as people type or paste it into the base URL that Pi needs. */
export function baseUrlOf(typed: string, api: Api): string {
  const given = typed.trim();
  const hasScheme = given.includes("://");
  const url = URL.parse(hasScheme ? given : `http://${given}`);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Refusal("invalid", "Enter the server's address, such as http://localhost:8000/v1.");
  if (url.username || url.password || url.search)
    throw new Refusal("invalid", "The address cannot contain a password or a query. Put the key in its own field.");
  if (!hasScheme && !url.port && !isLoopbackName(url.hostname)) url.protocol = "https:";
  const path = url.pathname.replace(/(\/(chat\/completions|responses|messages|models))?\/*$/, "");
  // Anthropic's client adds the version to the path itself.
  return url.origin + (api === "anthropic-messages" ? path.replace(/\/v1$/, "") : path || "/v1");
}

/** An address that was written by hand may contain a password, which a page is not shown. */
export function shownAddress(baseUrl: string): string {
  return baseUrl.replace(/\/\/[^/]*@/, "//").replace(/\?.*/s, "");
}
