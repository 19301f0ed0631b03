/** `src/a.ts`, `src/a.ts:12` or `src/a.ts#L12`. */
export function fileIn(address: string): { path: string; line?: number } | undefined {
  const [, path, line] = /^((?!\/\/)(?=[^:]*[./]|[^:]*$)[^:#?]+)(?:(?::|#L)(\d+)[-:L\d]*)?$/.exec(address) ?? [];
  return path === undefined ? undefined : { path: path.replaceAll("%20", " "), line: line ? Number(line) : undefined };
}

/** It takes a folder and an extension to tell a file from `console.log`, `origin/main` or `example.com/a.html`. */
export function looksLikeFile(code: string): boolean {
  return /^\.*[\w-]*\/[^\s*{<]*\.[a-z]\w*($|[:#])/.test(code);
}

/** Has the shape of `README.md`, `.gitignore` or `Makefile:3`. So has `console.log`: only the project can tell. */
export function mayNameFile(code: string): boolean {
  return code.length < 256 && /^([^\s/:#(]*\.[a-z][\w-]*|[A-Z]\w*file|LICENSE|README)((:|#L)\d[-:L\d]*)?$/.test(code);
}
