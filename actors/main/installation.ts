import { fileURLToPath } from "node:url";
import { version } from "../../package.json" with { type: "json" };

/** The built files of this copy of Tau. */
export interface Installation {
  readonly version: string;
  readonly cli: string;
  readonly piWorker: string;
  readonly indexer: string;
  readonly storeWorker: string;
  readonly reaper: string;
  readonly kitProcess: string;
  readonly types: string;
  readonly page: string;
}

/** `cliUrl` is the address of the built `tau.js`; the rest lies beside it. */
export function installationAt(cliUrl: string): Installation {
  const beside = (name: string): string => fileURLToPath(new URL(name, cliUrl));
  return {
    version,
    cli: fileURLToPath(cliUrl),
    piWorker: beside("pi-worker.js"),
    indexer: beside("indexer.js"),
    storeWorker: beside("store-worker.js"),
    reaper: beside("reaper.js"),
    kitProcess: beside("kit-process.js"),
    types: beside("types"),
    page: beside("page"),
  };
}
