/** The bundled kit `tau.<name>` is in `kits/<name>`. `files` is what `import.meta.glob` has found there. */
export function bundledFile<File>(id: string, files: Record<string, File>): File {
  const found = Object.entries(files).find(([path]) => `tau.${path.split("/").at(-2)}` === id);
  if (!found) throw new Error(`The extension ${id} lacks a part that its manifest names.`);
  return found[1];
}

export async function bundledPart<Part>(id: string, modules: Record<string, () => Promise<Part>>): Promise<Part> {
  return bundledFile(id, modules)();
}
