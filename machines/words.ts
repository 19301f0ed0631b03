/** "1 file", "1,200 files". For nouns whose plural adds an s. */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

/** With `~` for the home folder. */
export function shortPath(path: string, home: string | undefined): string {
  return home && path.startsWith(home) && /^([/\\]|$)/.test(path.slice(home.length))
    ? `~${path.slice(home.length)}`
    : path;
}
