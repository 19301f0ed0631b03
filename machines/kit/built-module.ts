/** An installed kit's part, built as a function, so that it gets Tau's own copy of the kit API and can be run again. */
export interface BuiltModule {
  readonly default: (require: (name: string) => unknown, module: { exports: { default?: unknown } }) => void;
}

export function instantiate(built: BuiltModule, require: (name: string) => unknown): unknown {
  const module: { exports: { default?: unknown } } = { exports: {} };
  built.default(require, module);
  return module.exports.default;
}
