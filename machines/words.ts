/** Writes a count with its noun, such as "1 file" or "1,200 files". The plural adds an s. */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

/** Shortens a path by writing the home folder as `~`. */
export function shortPath(path: string, home: string | undefined): string {
  return home && path.startsWith(home) && /^([/\\]|$)/.test(path.slice(home.length))
    ? `~${path.slice(home.length)}`
    : path;
}
