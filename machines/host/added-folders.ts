/** Tells a model of a thread's added folders, where its program has no way of its own to do so. */
export function describeAddedFolders(folders: readonly string[]): string {
  return [
    "Besides the working directory, you work in these directories. Use absolute paths for their files, and read a directory's AGENTS.md or CLAUDE.md, if it has one, before you change anything there.",
    ...folders.map((folder) => `- ${JSON.stringify(folder)}`),
  ].join("\n");
}
