// What the window's page may load, and where it may go.

/** The page has its own origin, so that drafts do not depend on the host's port and the page loads without a host. */
export const PAGE_ORIGIN = "tau-app://page";
export const KITS_ORIGIN = "tau-ext://kits";

export const PAGE_CSP = [
  "default-src 'none'",
  ...["script-src", "style-src", "font-src", "connect-src"].map((directive) => `${directive} 'self' ${KITS_ORIGIN}`),
  `img-src 'self' ${KITS_ORIGIN} blob: https: http:`,
  ...["media-src", "frame-src", "manifest-src", "worker-src"].map((directive) => `${directive} 'self'`),
  ...["base-uri", "form-action", "frame-ancestors"].map((directive) => `${directive} 'none'`),
].join("; ");

/** Node's `URL` has no origin for an unknown scheme. */
function pathAt(origin: string, address: string): string | undefined {
  const url = URL.parse(address);
  return url && `${url.protocol}//${url.host}` === origin ? url.pathname : undefined;
}

export function isThePage(address: string): boolean {
  return pathAt(PAGE_ORIGIN, address) === "/";
}

/** Resolves an address to a file of the page or a path on the host. Kit code loads only from the kits' scheme. */
export function sourceOf(address: string): { from: "page" | "shared" | "kits"; path: string } | undefined {
  const ofKit = pathAt(KITS_ORIGIN, address);
  if (ofKit !== undefined) return ofKit.startsWith("/kits/") ? { from: "kits", path: ofKit } : undefined;
  const path = pathAt(PAGE_ORIGIN, address);
  if (path === undefined) return undefined;
  if (path.startsWith("/shared/")) return { from: "shared", path };
  if (path === "/") return { from: "page", path: "index.html" };
  return /^(\/[\w@-][\w@.-]*)+$/.test(path) ? { from: "page", path: path.slice(1) } : undefined;
}

/** Returns the address if the system may open it. Any other scheme could start a program. */
export function externalAddress(address: string, hostOrigin: string | undefined): string | undefined {
  const source = sourceOf(address);
  if (source?.from === "shared") return hostOrigin && hostOrigin + source.path;
  const url = URL.parse(address);
  return url && ["http:", "https:", "mailto:"].includes(url.protocol) ? url.href : undefined;
}
