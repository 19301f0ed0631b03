// Pi reads and writes every file as UTF-8, which turns each byte that is not valid UTF-8 into U+FFFD.
import { isUtf8 } from "node:buffer";
import type * as Sdk from "@earendil-works/pi-coding-agent";
import type { FileAccess } from "./file-access.ts";

type ToolFactories = Pick<typeof Sdk, "createEditToolDefinition" | "createWriteToolDefinition">;

const REMEDY = "The file was not changed. Use a command that handles its encoding, such as iconv.";
/** A BOM, or a byte past ASCII with the next one: in Shift-JIS, GBK and Big5, a second byte can look like ASCII. */
const NON_ASCII = /^\u00EF\u00BB\u00BF|[\u0080-\uFFFF][0-~]?/g;

const nonAsciiOf = (text: string): string => text.match(NON_ASCII)?.join(" ") ?? "";

/** UTF-16 and UTF-32 with no BOM can be valid UTF-8, but then they start with a NUL beside an ASCII character. */
const isWideOrBinary = (bytes: Buffer): boolean =>
  bytes.subarray(0, 2).includes(0) ||
  ["fffe", "feff"].includes(bytes.toString("hex", 0, 2)) ||
  (bytes.includes(0) && !isUtf8(bytes));

/** The file access of one edit. A file that is not UTF-8 is edited as Latin-1, which gives each byte back unchanged. */
class ByteSafeEdit implements Sdk.EditOperations {
  readonly #files: FileAccess;
  /** The file's text, if it is not UTF-8. */
  #latin1: string | undefined;

  constructor(files: FileAccess) {
    this.#files = files;
  }

  get isUtf8(): boolean {
    return this.#latin1 === undefined;
  }

  access(path: string): Promise<void> {
    return this.#files.checkWritable(path);
  }

  async readFile(path: string): Promise<Buffer> {
    const bytes = await this.#files.read(path);
    if (isWideOrBinary(bytes))
      throw new Error(`${path} is UTF-16, UTF-32 or binary, which this tool cannot edit. ${REMEDY}`);
    if (isUtf8(bytes)) return bytes;
    this.#latin1 = bytes.toString("latin1");
    return Buffer.from(this.#latin1);
  }

  async writeFile(path: string, text: string): Promise<void> {
    if (this.#latin1 === undefined) return this.#files.write(path, Buffer.from(text));
    if (nonAsciiOf(text) !== nonAsciiOf(this.#latin1))
      throw new Error(`This edit would add, remove or change characters of ${path} that are not ASCII.`);
    await this.#files.write(path, Buffer.from(text, "latin1"));
    this.#latin1 = undefined;
  }
}

const byteSafeWrite = (files: FileAccess): Sdk.WriteOperations => ({
  mkdir: (folder) => files.makeFolder(folder),
  async writeFile(path, text) {
    // The model saw U+FFFD when it read the file, and is about to write that back.
    if (text.includes("\uFFFD") && (await files.isFile(path)) && !isUtf8(await files.read(path)))
      throw new Error(`${path} is not UTF-8, and this would replace its unreadable bytes with U+FFFD. ${REMEDY}`);
    await files.write(path, Buffer.from(text));
  },
});

/** Pi's own `edit` and `write`, made to keep the bytes that they cannot read, or refuse. */
export function byteSafeTools(cwd: string, sdk: ToolFactories, files: FileAccess): Record<string, unknown> {
  const edit: ReturnType<ToolFactories["createEditToolDefinition"]>["execute"] = async (...args) => {
    const operations = new ByteSafeEdit(files);
    try {
      return await sdk.createEditToolDefinition(cwd, { operations }).execute(...args);
    } catch (error) {
      if (operations.isUtf8 || !(error instanceof Error)) throw error;
      const reason = "The file is not UTF-8, so this tool can match and change only its ASCII text.";
      throw new Error(`${error.message} ${reason} ${REMEDY}`, { cause: error });
    }
  };
  const write = sdk.createWriteToolDefinition(cwd, { operations: byteSafeWrite(files) });
  return { edit, write: write.execute.bind(write) };
}
