/** Adds a number to a name that another device has, since every iPhone's browser calls itself the same. */
export function unusedName(wanted: string, devices: readonly { readonly name: string }[]): string {
  const taken = new Set(devices.map(({ name }) => name));
  let name = wanted;
  // A name can be up to 80 characters long, with its number.
  for (let number = 2; taken.has(name); number++) name = `${wanted.slice(0, 72).toWellFormed()} (${number})`;
  return name;
}
