export interface NamedFile {
  path: string;
  line?: number;
}

const MAX_ADDRESS_LENGTH = 4096;
/** `:12`, `:12:5`, `:12-20`, `#L12`, `#L12C5-L20` or `#12`. */
const LINE = /(?::L?|#L?)(\d+)[-–:,LC\d]*$/;

/** A path as it is written in inline code: `src/a.ts`, `src/a.ts:12`, `src/a.ts#L12` or `C:\src\a.ts`. */
export function fileIn(text: string): NamedFile | undefined {
  if (text.length > MAX_ADDRESS_LENGTH) return undefined;
  const { index, 1: line } = LINE.exec(text) ?? { index: text.length, 1: undefined };
  const path = text.slice(0, index).replace(/^\/(?=[a-z]:[\\/])/i, "");
  // Two leading slashes name another machine, and what is left of `tel:123` is no file.
  const isPath = /^(?![\\/]{2})(?:[a-z]:[\\/])?[^:\p{Cc}]+$/iu.test(path) && !/^(tel|sms|localhost):/i.test(text);
  if (!isPath) return undefined;
  return {
    path: /^[a-z]:|^[^/]*$/i.test(path) ? path.replaceAll("\\", "/") : path,
    line: line ? Number(line) : undefined,
  };
}

/** Decodes each valid run of escapes, so that the `%` of `100%.md` stays. */
function percentDecoded(text: string): string {
  return text.replaceAll(/(?:%[\da-f]{2})+/gi, (run) => {
    const decoded = new URLSearchParams(`=${run}`).get("") ?? run;
    return decoded.includes("\ufffd") ? run : decoded;
  });
}

/** The file that a link's address names: a path, percent-encoded or not, or a `file:` or editor's address of one. */
export function fileAt(address: string): NamedFile | undefined {
  if (address.length > MAX_ADDRESS_LENGTH) return undefined;
  const local = address.replace(
    /^(?:file:(?:\/\/(?:localhost)?)?|(?:vscode|vscode-insiders|cursor|windsurf|zed):\/\/file\/?(?=\/)|sandbox:)(?=\/|[a-z]:)/i,
    "",
  );
  // A query and a heading's anchor are no part of the name, but the `#` of `C#/a.cs` is.
  const [, path = "", anchor = ""] = /^(.*?)(?:\?[^#/]*)?(#[^/.]*)?$/s.exec(local) ?? [];
  const file = fileIn(percentDecoded(path));
  const line = file?.line ?? /^#L?(\d+)[-LC\d]*$/.exec(anchor)?.[1];
  return file && { path: file.path, line: line ? Number(line) : undefined };
}

/** It takes a folder and an extension to tell a file from `console.log`, `origin/main` or `example.com/a.html`. */
export function looksLikeFile(code: string): boolean {
  return /^(?:(?:~|\.*[\p{L}\p{N}_-]*)\/|[A-Za-z]:[\\/])[^\s*{<]*\.[a-z]\w*($|[:#])/u.test(code);
}

/** Has the shape of `README.md`, `.gitignore` or `Makefile:3`. So has `console.log`: only the project can tell. */
export function mayNameFile(code: string): boolean {
  return code.length < 256 && /^([^\s/:#(]*\.[a-z][\w-]*|[A-Z]\w*file|LICENSE|README)((:|#L)\d[-:L\d]*)?$/.test(code);
}
